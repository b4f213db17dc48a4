package dev.sluice.plugin.read.scan;

import com.google.inject.Inject;
import dev.sluice.datafile.read.DataFileRange;
import dev.sluice.datafile.read.DataFileReader;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.deletionvector.DeletionVectors;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.optimizeprocedure.retention.LastVacuum;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.config.ScanConfig;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.handle.AnswerTable;
import dev.sluice.plugin.handle.PinnedTable;
import dev.sluice.plugin.handle.Scan;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.split.AnswerSplit;
import dev.sluice.plugin.read.split.CombinedSplit;
import dev.sluice.plugin.read.split.SluiceSplit;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.function.BiFunction;

/** Reads the splits of one scan in one task: ranges of a file, several tiny files together, or answers from the log. */
public final class SluicePageSourceProvider {
    private final TableCatalog catalog;
    private final TypeMapping types;
    private final SessionProperties sessionProperties;
    private final int domainCompactionThreshold;
    private final LateFilter.SharedPruner latePruner = new LateFilter.SharedPruner();

    @Inject
    SluicePageSourceProvider(
            TableCatalog catalog, TypeMapping types, SessionProperties sessionProperties, ScanConfig config) {
        this.catalog = catalog;
        this.types = types;
        this.sessionProperties = sessionProperties;
        this.domainCompactionThreshold = config.getDomainCompactionThreshold();
    }

    public ConnectorPageSource pages(
            ConnectorSession session,
            Scan scan,
            ConnectorSplit split,
            List<ColumnHandle> columns,
            DynamicFilter dynamicFilter,
            MemoryContext memory) {
        SchemaTableName name = scan.table().name();
        TableStorage folder = TableErrors.naming(name, () -> folder(session, scan));
        // A dynamic filter on an answer is about the aggregates, not about the rows that go into them.
        DynamicFilter filter = SessionProperties.isFilePruningEnabled(session) && !(scan instanceof AnswerTable)
                ? dynamicFilter
                : DynamicFilter.EMPTY;
        BiFunction<SluiceSplit, List<SluiceColumn>, ConnectorPageSource> files = (file, wanted) -> {
            try {
                return open(session, scan, folder, file, wanted, filter, memory);
            } catch (TrinoException e) {
                throw TableErrors.named(
                        name, LastVacuum.explain(folder, scan.table().version(), e));
            }
        };
        if (scan instanceof AnswerTable aggregation) {
            return new AnswerPageSource(aggregation, (AnswerSplit) split, columns, types.typeOperators(), files);
        }
        List<SluiceColumn> wanted =
                columns.stream().map(SluiceColumn.class::cast).toList();
        return split instanceof CombinedSplit combined
                ? new CombinedPageSource(combined, file -> files.apply(file, wanted))
                : files.apply((SluiceSplit) split, wanted);
    }

    private ConnectorPageSource open(
            ConnectorSession session,
            Scan scan,
            TableStorage folder,
            SluiceSplit split,
            List<SluiceColumn> columns,
            DynamicFilter dynamicFilter,
            MemoryContext memory) {
        SluiceTable table = scan.table();
        LateFilter lateFilter = new LateFilter(folder, split, dynamicFilter, latePruner);
        if (lateFilter.excludesFile()) {
            return ScanPageSource.pruned();
        }
        Location location = folder.resolve(split.path());
        ScanChannels channels = new ScanChannels(scan, split, location, columns, types);
        TupleDomain<ColumnRef> predicate = table.filter()
                .hints()
                .intersect(dynamicFilter.getCurrentPredicate().transformKeys(SluiceColumn.class::cast))
                .filter((column, _) -> column.role() == SluiceColumn.Role.DATA
                        && column.type()
                                .equals(channels.readTypes()
                                        .toTrino(column.ref().type())))
                .transformKeys(SluiceColumn::ref)
                .simplify(domainCompactionThreshold);
        DeletionVector deleted = split.deletionVector()
                .map(vector -> DeletionVectors.read(folder, vector, split.path()))
                .orElse(DeletionVector.EMPTY);
        ConnectorPageSource rows = DataFileReader.open(
                folder.fileSystem(),
                folder.cache(),
                new DataFileRange(
                        location,
                        split.fileSize(),
                        split.modificationTime(),
                        split.start(),
                        split.length(),
                        deleted,
                        split.rowCount(),
                        split.rows()),
                new ReadRequest(
                        table.source().mappingMode(),
                        channels.dataColumns(),
                        channels.needsRowPositions(),
                        predicate,
                        channels.readTypes(),
                        sessionProperties.readerOptions(session),
                        domainCompactionThreshold),
                memory);
        return new ScanPageSource(table.name(), rows, channels.channels(), lateFilter);
    }

    private TableStorage folder(ConnectorSession session, Scan scan) {
        PinnedTable table = scan.table().source();
        TableStorage folder = catalog.open(session, table.entry()).storage().ofTable(table.tableId());
        return scan.rewrites() ? folder.withoutCacheFills() : folder;
    }
}
