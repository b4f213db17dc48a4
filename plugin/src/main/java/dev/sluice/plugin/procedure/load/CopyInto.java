package dev.sluice.plugin.procedure.load;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import com.google.common.collect.ImmutableMap;
import dev.sluice.datafile.read.DataFileRange;
import dev.sluice.datafile.read.DataFileReader;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.convert.Footers;
import dev.sluice.optimizeprocedure.convert.ParquetFolder;
import dev.sluice.optimizeprocedure.load.FileChecksums;
import dev.sluice.optimizeprocedure.load.LoadedRows;
import dev.sluice.optimizeprocedure.load.OnChangedFile;
import dev.sluice.optimizeprocedure.load.PendingFiles;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.config.SessionProperties;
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
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;

/** {@code ALTER TABLE EXECUTE copy_into}: an insert whose scan reads the files of a folder that the table has not loaded. */
record CopyInto(
        LoadSources sources,
        LoadCommits commits,
        AppendSinks sinks,
        TableCatalog catalog,
        SessionProperties sessionProperties,
        TypeMapping exact,
        Parallel parallel,
        ZoneCheck zoneCheck)
        implements DistributedProcedure<Load, LoadSplits.Handed> {
    private static final Parameter<String> LOCATION = Parameter.text("location", "The folder of Parquet files");
    private static final Parameter<String> PATTERN = Parameter.text(
                    "pattern", "A regular expression that a file's whole path below the folder must match")
            .map(CopyInto::checkPattern);
    private static final Parameter<Boolean> FORCE =
            Parameter.flag("force", "Also load the files that were loaded before");
    private static final Parameter<Boolean> IGNORE_EXTRA_COLUMNS =
            Parameter.flag("ignore_extra_columns", "Leave out the columns that the table does not have");
    private static final Parameter<OnChangedFile> ON_CHANGED_FILE = Parameter.choice(
            "on_changed_file", "What to do with a loaded file that has since been overwritten", OnChangedFile.class);

    /** About where Trino gives a statement its second writer. */
    private static final long MAX_GATHERED_BYTES = 128 << 20;

    CopyInto {
        exact = exact.exact();
        parallel = parallel.withParallelism(ConvertToDelta.FOOTERS_AT_ONCE);
    }

    @Override
    public Signature signature() {
        return Signature.of("copy_into", LOCATION, PATTERN, FORCE, IGNORE_EXTRA_COLUMNS, ON_CHANGED_FILE);
    }

    private static String checkPattern(String pattern) {
        try {
            return Pattern.compile(pattern).pattern();
        } catch (PatternSyntaxException e) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "The pattern is not a regular expression: %s. The glob *.parquet is written .*\\.parquet"
                            .formatted(e.getDescription()),
                    e);
        }
    }

    @Override
    public Load prepare(Invocation invocation) {
        invocation.checkCanInsert();
        TableEntry table = invocation.table();
        ParquetFolder folder = sources.open(invocation, invocation.require(LOCATION));
        TableHeader header = invocation.snapshot().header();
        List<DeltaField> columns = header.schema().struct().fields();
        commits.checkCanCommit(invocation);
        Destination destination = TableErrors.naming(
                table.name(),
                () -> Destination.of(
                        table,
                        header,
                        columns.stream()
                                .map(column -> exact.toTrino(column.type()))
                                .toList()));
        TableErrors.run(table.name(), () -> zoneCheck.beforeNewRows(invocation.snapshot()));
        return new Load(
                new Insert(
                        destination,
                        header.version(),
                        IntStream.range(0, columns.size()).boxed().toList()),
                Inserts.layout(header.schema())
                        .map(ConnectorTableLayout::getPartitionColumns)
                        .orElse(List.of()),
                folder.storage().root().toString(),
                new PendingFiles.Selection(
                        invocation.get(PATTERN),
                        invocation.isSet(FORCE),
                        invocation.get(ON_CHANGED_FILE).orElse(OnChangedFile.FAIL)),
                invocation.isSet(IGNORE_EXTRA_COLUMNS));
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
                .mapToLong(ParquetFolder.Entry::size)
                .sum();
        return bytes <= MAX_GATHERED_BYTES ? gathered : preferred;
    }

    private PendingFiles pending(ConnectorSession session, SluiceTransaction transaction, Load load) {
        return transaction
                .statement(session)
                .filesToLoad(() -> PendingFiles.find(
                        folder(session, load), load.selection(), read(session, transaction, load), parallel))
                .get();
    }

    private ParquetFolder folder(ConnectorSession session, Load load) {
        return new ParquetFolder(catalog.openFolder(session, load.location()).storage());
    }

    private static Snapshot read(ConnectorSession session, SluiceTransaction transaction, Load load) {
        return transaction.at(session, load.table(), load.insert().readVersion());
    }

    @Override
    public LoadSplits.Handed splits(
            ConnectorSession session,
            SluiceTransaction transaction,
            Load load,
            SluiceTable source,
            Consumer<ConnectorSplit> output) {
        Footers footers = new Footers(folder(session, load), sessionProperties.readerOptions(session));
        return new LoadSplits(
                        load,
                        pending(session, transaction, load),
                        footers,
                        exact,
                        SessionProperties.maxSplitBytes(session))
                .handOut(parallel, output);
    }

    @Override
    public ConnectorPageSource pageSource(
            ConnectorSession session,
            Load load,
            ConnectorSplit connectorSplit,
            List<SluiceColumn> columns,
            MemoryContext memory) {
        LoadSplit split = (LoadSplit) connectorSplit;
        TableStorage folder = catalog.openFolder(session, load.location()).storage();
        LoadedRows rows = new LoadedRows(
                load.schema(),
                split.match(),
                load.insert().destination().rules().nowMillis(),
                exact);
        var channels = columns.stream()
                .map(column -> LoadPageSource.channel(column, load.schema(), exact))
                .toList();
        ParquetFolder.Entry file = split.file();
        ConnectorPageSource stored = DataFileReader.open(
                folder.fileSystem(),
                new DataFileRange(
                        folder.root().appendPath(file.path()),
                        file.size(),
                        file.modifiedMillis(),
                        split.start(),
                        split.length(),
                        DeletionVector.EMPTY,
                        OptionalLong.of(split.rowCount())),
                ReadRequest.of(
                        ColumnMappingMode.NONE, rows.columnsToRead(), exact, sessionProperties.readerOptions(session)),
                memory);
        return new LoadPageSource(
                stored,
                rows,
                columns,
                channels,
                split.fileIndex(),
                () -> FileChecksums.part(folder, file, split.start(), split.length()));
    }

    @Override
    public ConnectorPageSink sink(ConnectorSession session, Load load) {
        return new LoadSink(sinks.open(session, load.insert()));
    }

    @Override
    public Map<String, Long> finish(
            ConnectorSession session,
            SluiceTransaction transaction,
            Load load,
            LoadSplits.Handed handed,
            Collection<Slice> fragments) {
        PendingFiles pending = handed.pending();
        int files = pending.files().size();
        boolean committed = (files > 0 || !pending.confirmed().isEmpty())
                && commits.commit(
                        session, load, read(session, transaction, load), folder(session, load), handed, fragments);
        return ImmutableMap.<String, Long>builder()
                .put("loaded_files", committed ? files : 0L)
                .put("loaded_rows", committed ? handed.rows() : 0)
                .put("skipped_files", pending.skipped() + (committed ? 0 : files))
                .put("skipped_files_changed", pending.changed())
                .buildOrThrow();
    }
}
