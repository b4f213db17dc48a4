package dev.sluice.plugin.procedure.load;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import com.google.inject.Inject;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.optimizeprocedure.convert.SourceFolder.Entry;
import dev.sluice.optimizeprocedure.source.FolderColumns;
import dev.sluice.optimizeprocedure.source.Source;
import dev.sluice.optimizeprocedure.source.SourceCutter;
import dev.sluice.optimizeprocedure.source.SourceListing;
import dev.sluice.optimizeprocedure.source.SourceReader;
import dev.sluice.optimizeprocedure.source.SourceRequest;
import dev.sluice.optimizeprocedure.source.SourceSchemas;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.execute.ProducedSplits;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.StatementContext;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.Domain;
import io.trino.spi.type.TypeManager;
import io.trino.spi.type.TypeUtils;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs {@code read_files} as a table scan, which unlike a function's split processor can leave out columns and report bytes. */
public final class FileScans {
    public static final SchemaTableName NAME = new SchemaTableName(Signature.SCHEMA, "read_files");

    private static final int SPLITS_AHEAD = 1000;
    private static final int MICROSECONDS = 6;

    private final LoadSources sources;
    private final TypeMapping types;
    private final ZoneId zone;
    private final Parallel parallel;
    private final CatalogThreads threads;

    @Inject
    FileScans(
            LoadSources sources,
            TypeManager typeManager,
            CatalogConfig config,
            Parallel parallel,
            CatalogThreads threads) {
        this.sources = sources;
        // A table made from the files gets their microseconds, even in a catalog that shows milliseconds.
        this.types = new TypeMapping(
                typeManager, MICROSECONDS, config.getVariantType() == CatalogConfig.VariantRepresentation.JSON);
        this.zone = config.getExpressionTimeZone();
        this.parallel = parallel.withParallelism(ConvertToDelta.FOOTERS_AT_ONCE);
        this.threads = threads;
    }

    FilesTable plan(
            ConnectorSession session, SluiceTransaction transaction, SourceRequest request, Optional<String> pattern) {
        Source source = sources.open(session, request, types);
        List<Entry> files = SourceListing.of(source.folder(), pattern, _ -> false);
        SourceSchemas.Inferred schema = new SourceSchemas(source, parallel).infer(files);
        if (schema.stored().fields().isEmpty()) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "%s holds no rows to tell the columns by. To read it as an empty table, name them in columns"
                            .formatted(request.location()));
        }
        if (schema.stored().field("").isPresent()) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "%s has a Parquet column without a name, which SQL cannot show".formatted(request.location()));
        }
        return new FilesTable(request, schema, transaction.statement(session).keepListing(files));
    }

    public List<ColumnHandle> columns(FilesTable table) {
        return table.columns().fields().stream()
                .<ColumnHandle>map(column -> new FilesColumn(column.name(), column.type()))
                .toList();
    }

    public ColumnMetadata describe(ColumnHandle handle) {
        FilesColumn column = (FilesColumn) handle;
        return new ColumnMetadata(column.name(), types.toTrino(column.type()));
    }

    /** Leaves out the files whose {@code column=value} folders rule them out. Trino still applies the whole filter. */
    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(
            ConnectorSession session, SluiceTransaction transaction, FilesTable table, Constraint constraint) {
        StatementContext statement = transaction.statement(session);
        List<Entry> files = statement.listing(table.listing());
        List<Entry> kept = new ArrayList<>(files);
        Source source = sources.open(session, table.request(), types);
        FolderColumns folders = new FolderColumns(types, zone);
        Map<ColumnHandle, Domain> domains = constraint.getSummary().getDomains().orElse(Map.of());
        for (DeltaField column : table.schema().inFolders().fields()) {
            Domain domain = domains.get(new FilesColumn(column.name(), column.type()));
            if (domain != null) {
                kept.removeIf(file -> !domain.includesNullableValue(TypeUtils.readNativeValue(
                        domain.getType(), folders.value(source.folder().locate(file), column), 0)));
            }
        }
        if (kept.size() == files.size()) {
            return Optional.empty();
        }
        return Optional.of(new ConstraintApplicationResult<>(
                new FilesTable(table.request(), table.schema(), statement.keepListing(kept)),
                constraint.getSummary(),
                constraint.getExpression(),
                false));
    }

    public ConnectorSplitSource splits(ConnectorSession session, SluiceTransaction transaction, FilesTable table) {
        List<Entry> files = transaction.statement(session).listing(table.listing());
        SourceCutter cutter = new SourceCutter(
                sources.open(session, table.request(), types),
                table.schema().stored(),
                table.schema().text(),
                SessionProperties.maxSplitBytes(session));
        return new ProducedSplits(threads.executor(), SPLITS_AHEAD, output -> {
            var _ = LoadSplits.handOut(cutter, files, parallel, output);
        });
    }

    public ConnectorPageSource pages(
            ConnectorSession session,
            FilesTable table,
            ConnectorSplit split,
            List<ColumnHandle> columns,
            MemoryContext memory) {
        return new SourceReader(
                        sources.open(session, table.request(), types),
                        table.schema().stored(),
                        Map.of(),
                        zone)
                .open(
                        ((LoadSplit) split).part(),
                        columns.stream()
                                .map(column -> ((FilesColumn) column).field())
                                .toList(),
                        memory);
    }
}
