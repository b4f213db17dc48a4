package dev.sluice.plugin.procedure.load;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.inject.Inject;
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
import dev.sluice.optimizeprocedure.convert.Footers;
import dev.sluice.optimizeprocedure.convert.ParquetFolder;
import dev.sluice.optimizeprocedure.load.FileChecksums;
import dev.sluice.optimizeprocedure.load.LoadedRows;
import dev.sluice.optimizeprocedure.load.OnChangedFile;
import dev.sluice.optimizeprocedure.load.PendingFiles;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.catalog.Storage;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.execute.DistributedProcedure;
import dev.sluice.plugin.execute.Execution;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.write.ByPartition;
import dev.sluice.plugin.write.Destination;
import dev.sluice.plugin.write.Insert;
import dev.sluice.plugin.write.Inserts;
import dev.sluice.plugin.write.SluicePageSinkProvider;
import dev.sluice.plugin.write.rules.ZoneCheck;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSinkId;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.session.PropertyMetadata;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;

/** {@code ALTER TABLE EXECUTE copy_into}: an insert whose scan reads the files of a folder that the table has not loaded. */
public final class CopyInto implements DistributedProcedure {
    static final String NAME = "COPY_INTO";
    private static final String LOCATION = "location";
    private static final String PATTERN = "pattern";
    private static final String FORCE = "force";
    private static final String ON_CHANGED_FILE = "on_changed_file";
    private static final String IGNORE_EXTRA_COLUMNS = "ignore_extra_columns";

    /** About where Trino gives a statement its second writer. */
    private static final long MAX_GATHERED_BYTES = 128 << 20;

    private final LoadSources sources;
    private final LoadCommits commits;
    private final Storage storage;
    private final SluicePageSinkProvider sinks;
    private final SessionProperties sessionProperties;
    private final TypeMapping exact;
    private final CatalogThreads threads;
    private final ZoneCheck zoneCheck;

    private record Listing(Supplier<PendingFiles> files) {}

    @Inject
    CopyInto(
            LoadSources sources,
            LoadCommits commits,
            Storage storage,
            SluicePageSinkProvider sinks,
            SessionProperties sessionProperties,
            TypeMapping types,
            CatalogThreads threads,
            ZoneCheck zoneCheck) {
        this.zoneCheck = zoneCheck;
        this.sources = sources;
        this.commits = commits;
        this.storage = storage;
        this.sinks = sinks;
        this.sessionProperties = sessionProperties;
        this.exact = types.exact();
        this.threads = threads;
    }

    @Override
    public TableProcedureMetadata signature() {
        return new TableProcedureMetadata(
                NAME,
                TableProcedureExecutionMode.distributedWithFilteringAndRepartitioning(),
                List.of(
                        PropertyMetadata.stringProperty(LOCATION, "The folder of Parquet files", null, false),
                        PropertyMetadata.stringProperty(
                                PATTERN,
                                "A regular expression that a file's whole path below the folder must match",
                                null,
                                false),
                        PropertyMetadata.booleanProperty(
                                FORCE, "Also load the files that were loaded before", false, false),
                        PropertyMetadata.booleanProperty(
                                IGNORE_EXTRA_COLUMNS,
                                "Leave out the columns that the table does not have",
                                false,
                                false),
                        PropertyMetadata.enumProperty(
                                ON_CHANGED_FILE,
                                "What to do with a loaded file that has since been overwritten",
                                OnChangedFile.class,
                                OnChangedFile.FAIL,
                                false)));
    }

    @Override
    public Execution prepare(Invocation invocation) {
        SluiceTable table = invocation.table();
        invocation.accessControl().checkCanInsertIntoTable(null, table.name(), Optional.empty());
        ParquetFolder folder = sources.open(invocation, invocation.requiredText(LOCATION));
        Optional<String> pattern = invocation.argument(PATTERN, String.class);
        try {
            pattern.ifPresent(Pattern::compile);
        } catch (PatternSyntaxException e) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "The pattern is not a regular expression: %s. The glob *.parquet is written .*\\.parquet"
                            .formatted(e.getDescription()),
                    e);
        }
        TableHeader header = invocation.snapshot().header();
        List<DeltaField> columns = header.schema().struct().fields();
        Destination destination = TableErrors.naming(table.name(), () -> {
            commits.checkCanCommit(invocation.snapshot());
            return Destination.of(
                    table.entry(),
                    header,
                    columns.stream().map(column -> exact.toTrino(column.type())).toList());
        });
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
                        pattern,
                        invocation.argument(FORCE, Boolean.class).orElse(false),
                        invocation
                                .argument(ON_CHANGED_FILE, OnChangedFile.class)
                                .orElse(OnChangedFile.FAIL)),
                invocation.argument(IGNORE_EXTRA_COLUMNS, Boolean.class).orElse(false));
    }

    @Override
    public Collection<SluiceColumn> columns(Execution execution, List<SluiceColumn> all) {
        return all.stream()
                .filter(column -> column.role() == SluiceColumn.Role.EXACT_ROW
                        || ((Load) execution).layoutColumns().contains(column.name()))
                .toList();
    }

    @Override
    public Optional<ConnectorTableLayout> layout(
            ConnectorSession session, SluiceTransaction transaction, Execution execution) {
        Load load = (Load) execution;
        Optional<ConnectorTableLayout> preferred = Inserts.layout(load.schema());
        Optional<ConnectorTableLayout> gathered = Inserts.layout(
                load.schema(),
                read(session, transaction, load).header().metadata().configuration());
        if (!load.layoutColumns().isEmpty()
                || !gathered.flatMap(ConnectorTableLayout::getPartitioning).equals(Optional.of(ByPartition.INSTANCE))) {
            return gathered;
        }
        // Trino adds no writers to a table procedure that has a layout, so a large load would stay on one.
        long bytes = TableErrors.naming(load.table().name(), pending(session, transaction, load)).files().stream()
                .mapToLong(ParquetFolder.Entry::size)
                .sum();
        return bytes <= MAX_GATHERED_BYTES ? gathered : preferred;
    }

    /** The commit records the files that one attempt handed out, so every attempt must read the same ones. */
    private Supplier<PendingFiles> pending(ConnectorSession session, SluiceTransaction transaction, Load load) {
        Supplier<PendingFiles> find = () -> PendingFiles.find(
                new ParquetFolder(storage.open(session, load.location())),
                load.selection(),
                read(session, transaction, load),
                new Parallel(threads.executor(), ConvertToDelta.FOOTERS_AT_ONCE));
        return transaction
                .sharedByAttempts(Listing.class, () -> new Listing(Suppliers.memoize(find::get)))
                .files();
    }

    private static Snapshot read(ConnectorSession session, SluiceTransaction transaction, Load load) {
        return transaction.at(session, load.table(), load.insert().readVersion());
    }

    @Override
    public Execution begin(
            ConnectorSession session, SluiceTransaction transaction, Execution execution, SluiceTable source) {
        if (!source.predicate().isAll() || !source.filteredColumns().isEmpty()) {
            throw new TrinoException(NOT_SUPPORTED, "copy_into loads whole files and takes no WHERE");
        }
        return execution;
    }

    @Override
    public ConnectorSplitSource splits(
            ConnectorSession session,
            SluiceTransaction transaction,
            Execution execution,
            SluiceTable source,
            Constraint constraint) {
        Load load = (Load) execution;
        Footers footers = new Footers(
                new ParquetFolder(storage.open(session, load.location())), sessionProperties.readerOptions(session));
        return new LoadSplits(
                load,
                pending(session, transaction, load),
                footers,
                exact,
                threads,
                SessionProperties.maxSplitBytes(session));
    }

    @Override
    public Optional<ConnectorPageSource> pageSource(
            ConnectorSession session,
            Execution execution,
            ConnectorSplit connectorSplit,
            List<SluiceColumn> columns,
            MemoryContext memory) {
        Load load = (Load) execution;
        LoadSplit split = (LoadSplit) connectorSplit;
        TableStorage folder = storage.open(session, load.location());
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
                new ReadRequest(
                        ColumnMappingMode.NONE,
                        rows.columnsToRead(),
                        false,
                        TupleDomain.all(),
                        exact,
                        sessionProperties.readerOptions(session),
                        1),
                memory);
        return Optional.of(new LoadPageSource(
                stored,
                rows,
                columns,
                channels,
                split.fileIndex(),
                () -> FileChecksums.part(folder, file, split.start(), split.length())));
    }

    @Override
    public ConnectorPageSink sink(ConnectorSession session, Execution execution, ConnectorPageSinkId id) {
        return new LoadSink(sinks.open(session, ((Load) execution).insert()));
    }

    @Override
    public Map<String, Long> finish(
            ConnectorSession session,
            SluiceTransaction transaction,
            Execution execution,
            Collection<Slice> fragments,
            List<Object> splitState) {
        Load load = (Load) execution;
        LoadSplits.Handed handed = (LoadSplits.Handed) Iterables.getOnlyElement(splitState);
        PendingFiles pending = handed.pending();
        int files = pending.files().size();
        boolean committed = (files > 0 || !pending.confirmed().isEmpty())
                && commits.commit(
                        session,
                        load,
                        read(session, transaction, load),
                        new ParquetFolder(storage.open(session, load.location())),
                        handed,
                        fragments);
        return ImmutableMap.of(
                "loaded_files",
                committed ? files : 0L,
                "loaded_rows",
                committed ? handed.rows() : 0,
                "skipped_files",
                pending.skipped() + (committed ? 0 : files),
                "skipped_files_changed",
                pending.changed());
    }
}
