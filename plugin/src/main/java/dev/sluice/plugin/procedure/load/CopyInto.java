package dev.sluice.plugin.procedure.load;

import static dev.sluice.plugin.procedure.load.SourceArguments.LOCATION;
import static dev.sluice.plugin.procedure.load.SourceArguments.PATTERN;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.convert.SourceFolder;
import dev.sluice.optimizeprocedure.load.ColumnDefaults;
import dev.sluice.optimizeprocedure.load.FileChecksums;
import dev.sluice.optimizeprocedure.load.OnChangedFile;
import dev.sluice.optimizeprocedure.load.PendingFiles;
import dev.sluice.optimizeprocedure.source.Source;
import dev.sluice.optimizeprocedure.source.SourceCutter;
import dev.sluice.optimizeprocedure.source.SourcePart;
import dev.sluice.optimizeprocedure.source.SourceReader;
import dev.sluice.optimizeprocedure.source.SourceRequest;
import dev.sluice.optimizeprocedure.source.SourceSchemas;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.ddl.Redefinition;
import dev.sluice.plugin.execute.DistributedProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.write.AppendSinks;
import dev.sluice.plugin.write.ByPartition;
import dev.sluice.plugin.write.Destination;
import dev.sluice.plugin.write.Insert;
import dev.sluice.plugin.write.Inserts;
import dev.sluice.plugin.write.rules.ZoneCheck;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.MemoryContext;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** {@code ALTER TABLE EXECUTE copy_into}: an insert whose scan reads the files of a folder that the table has not loaded. */
record CopyInto(
        SourceArguments arguments,
        LoadSources sources,
        LoadColumns loadColumns,
        LoadCommits commits,
        AppendSinks sinks,
        TypeMapping exact,
        Parallel parallel,
        ZoneCheck zoneCheck)
        implements DistributedProcedure<Load, LoadSplits.Handed> {
    private static final Parameter<Boolean> FORCE =
            Parameter.flag("force", "Also load the files that were loaded before");
    private static final Parameter<Boolean> IGNORE_EXTRA_COLUMNS =
            Parameter.flag("ignore_extra_columns", "Leave out the columns that the table does not have");
    private static final Parameter<OnChangedFile> ON_CHANGED_FILE = Parameter.choice(
            "on_changed_file", "What to do with a loaded file that has since been overwritten", OnChangedFile.class);
    private static final Parameter<Boolean> MERGE_SCHEMA =
            Parameter.flag("merge_schema", "Add the files' new columns and fields to the table, and widen its types");

    /** About where Trino gives a statement its second writer. */
    private static final long MAX_GATHERED_BYTES = 128 << 20;

    CopyInto {
        exact = exact.exact();
        parallel = parallel.withParallelism(ConvertToDelta.FOOTERS_AT_ONCE);
    }

    @Override
    public Signature signature() {
        return new Signature(
                "copy_into",
                ImmutableList.<Parameter<?>>builder()
                        .add(LOCATION, PATTERN, FORCE, IGNORE_EXTRA_COLUMNS, ON_CHANGED_FILE, MERGE_SCHEMA)
                        .addAll(SourceArguments.READING)
                        .build());
    }

    @Override
    public Load prepare(Invocation invocation) {
        invocation.checkCanInsert();
        if (invocation.isSet(MERGE_SCHEMA) && invocation.isSet(IGNORE_EXTRA_COLUMNS)) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "Pass either merge_schema to add the files' extra columns, or ignore_extra_columns to leave them out");
        }
        TableEntry table = invocation.table();
        SourceRequest request = arguments.read(invocation, invocation.isSet(IGNORE_EXTRA_COLUMNS));
        PendingFiles.Selection selection = new PendingFiles.Selection(
                invocation.get(PATTERN),
                invocation.isSet(FORCE),
                invocation.get(ON_CHANGED_FILE).orElse(OnChangedFile.FAIL));
        Snapshot read = invocation.snapshot();
        commits.checkCanCommit(invocation);
        Optional<SourceSchemas.Inferred> merged = invocation.isSet(MERGE_SCHEMA)
                ? Optional.of(TableErrors.naming(table.name(), () -> merge(invocation, read, request, selection)))
                : Optional.empty();
        Optional<Redefinition> redefinition =
                loadColumns.change(invocation, read, request, merged.map(SourceSchemas.Inferred::columns));
        TableHeader header = redefinition.map(next -> next.appliedTo(read)).orElse(read.header());
        List<DeltaField> columns = header.schema().struct().fields();
        Destination destination = TableErrors.naming(
                table.name(),
                () -> Destination.of(
                        table,
                        header,
                        columns.stream()
                                .map(column -> exact.toTrino(column.type()))
                                .toList()));
        TableErrors.run(table.name(), () -> zoneCheck.beforeNewRows(read));
        return new Load(
                new Insert(
                        destination,
                        read.version(),
                        IntStream.range(0, columns.size()).boxed().toList()),
                redefinition,
                Inserts.layout(header.schema())
                        .map(ConnectorTableLayout::getPartitionColumns)
                        .orElse(List.of()),
                request,
                merged.flatMap(SourceSchemas.Inferred::text),
                selection);
    }

    private SourceSchemas.Inferred merge(
            Invocation invocation, Snapshot read, SourceRequest request, PendingFiles.Selection selection) {
        Source source = sources.open(invocation.session(), request, exact);
        PendingFiles pending = pending(invocation.session(), invocation.transaction(), source, selection, read);
        return new SourceSchemas(source, parallel)
                .merge(pending.files(), read.schema().struct());
    }

    @Override
    public Collection<SluiceColumn> columns(Load load, List<SluiceColumn> all) {
        return all.stream()
                .filter(column -> column.role() == SluiceColumn.Role.EXACT_ROW
                        || load.layoutColumns().contains(column.name()))
                .toList();
    }

    @Override
    public Optional<ConnectorTableLayout> layout(ConnectorSession session, SluiceTransaction transaction, Load load) {
        Optional<ConnectorTableLayout> preferred = Inserts.layout(load.schema());
        Optional<ConnectorTableLayout> gathered = Inserts.layout(
                load.schema(),
                read(session, transaction, load).header().metadata().configuration());
        if (!load.layoutColumns().isEmpty()
                || !gathered.flatMap(ConnectorTableLayout::getPartitioning).equals(Optional.of(ByPartition.INSTANCE))) {
            return gathered;
        }
        // Trino adds no writers to a table procedure that has a layout, so a large load would stay on one.
        long bytes = TableErrors.naming(load.table().name(), () -> pending(session, transaction, load)).files().stream()
                .mapToLong(SourceFolder.Entry::size)
                .sum();
        return bytes <= MAX_GATHERED_BYTES ? gathered : preferred;
    }

    private PendingFiles pending(ConnectorSession session, SluiceTransaction transaction, Load load) {
        return pending(session, transaction, open(session, load), load.selection(), read(session, transaction, load));
    }

    private PendingFiles pending(
            ConnectorSession session,
            SluiceTransaction transaction,
            Source source,
            PendingFiles.Selection selection,
            Snapshot read) {
        return transaction
                .statement(session)
                .filesToLoad(() -> PendingFiles.find(source.folder(), selection, read, parallel))
                .get();
    }

    private Source open(ConnectorSession session, Load load) {
        return sources.open(session, load.request(), exact);
    }

    private static Snapshot read(ConnectorSession session, SluiceTransaction transaction, Load load) {
        return transaction.at(session, load.table(), load.insert().readVersion());
    }

    @Override
    public LoadSplits.Handed splits(
            ConnectorSession session,
            SluiceTransaction transaction,
            Load load,
            SluiceTable table,
            Consumer<ConnectorSplit> output) {
        Source source = open(session, load);
        List<SourceFolder.Entry> files = pending(session, transaction, load).files();
        SourceCutter cutter = new SourceCutter(
                source,
                load.fillable(),
                load.mergedFormat().or(() -> new SourceSchemas(source, parallel).textFormat(files, load.fillable())),
                SessionProperties.maxSplitBytes(session));
        return LoadSplits.handOut(cutter, files, parallel, output);
    }

    @Override
    public ConnectorPageSource pageSource(
            ConnectorSession session,
            Load load,
            ConnectorSplit connectorSplit,
            List<SluiceColumn> channels,
            MemoryContext memory) {
        LoadSplit split = (LoadSplit) connectorSplit;
        SourcePart part = split.part();
        Source source = open(session, load);
        List<DeltaField> columns = load.schema().struct().fields();
        SourceReader reader = new SourceReader(
                source,
                load.fillable(),
                ColumnDefaults.of(
                        load.schema(), load.insert().destination().rules().nowMillis(), exact),
                load.schema().zone());
        LoadRows.Sender sender = new LoadRows(load, exact).sender(channels);
        return new LoadPageSource(
                reader.open(part, columns, memory),
                split,
                sender,
                IntStream.range(0, columns.size())
                        .filter(channel -> load.request().takesRescuedData(columns.get(channel)))
                        .findFirst(),
                () -> FileChecksums.part(source.folder().storage(), part.file(), part.start(), part.length()));
    }

    @Override
    public ConnectorPageSink sink(ConnectorSession session, Load load) {
        return new LoadSink(sinks.open(session, load.insert()), new LoadRows(load, exact));
    }

    @Override
    public Map<String, Long> finish(
            ConnectorSession session,
            SluiceTransaction transaction,
            Load load,
            LoadSplits.Handed handed,
            Collection<Slice> fragments) {
        PendingFiles pending = pending(session, transaction, load);
        LoadOutcome outcome = LoadOutcome.of(handed, fragments);
        int files = pending.files().size();
        boolean committed = (files > 0 || !pending.confirmed().isEmpty())
                && commits.commit(
                        session,
                        load,
                        read(session, transaction, load),
                        open(session, load).folder(),
                        pending,
                        outcome);
        ImmutableMap.Builder<String, Long> metrics = ImmutableMap.<String, Long>builder()
                .put("loaded_files", committed ? files : 0L)
                .put("loaded_rows", committed ? outcome.rows() : 0)
                .put("skipped_files", pending.skipped() + (committed ? 0 : files))
                .put("skipped_files_changed", pending.changed());
        if (load.request().rescue()) {
            metrics.put("rescued_rows", committed ? outcome.rescuedRows() : 0);
        }
        return metrics.buildOrThrow();
    }
}
