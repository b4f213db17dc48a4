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
import dev.sluice.plugin.catalog.Storage;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.config.ScanConfig;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.split.SluiceSplit;
import io.trino.filesystem.Location;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;

public final class SluicePageSourceProvider implements ConnectorPageSourceProvider {
    private final Storage storage;
    private final TypeMapping types;
    private final SessionProperties sessionProperties;
    private final int domainCompactionThreshold;

    @Inject
    SluicePageSourceProvider(
            Storage storage, TypeMapping types, SessionProperties sessionProperties, ScanConfig config) {
        this.storage = storage;
        this.types = types;
        this.sessionProperties = sessionProperties;
        this.domainCompactionThreshold = config.getDomainCompactionThreshold();
    }

    @Override
    public ConnectorPageSource createPageSource(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorSplit split,
            ConnectorTableHandle handle,
            Optional<ConnectorTableCredentials> tableCredentials,
            List<ColumnHandle> columns,
            DynamicFilter dynamicFilter,
            MemoryContext memory) {
        SluiceTable table = (SluiceTable) handle;
        DynamicFilter filter = SessionProperties.isFilePruningEnabled(session) ? dynamicFilter : DynamicFilter.EMPTY;
        return TableErrors.naming(
                table.name(),
                () -> open(
                        session,
                        table,
                        (SluiceSplit) split,
                        columns.stream().map(SluiceColumn.class::cast).toList(),
                        filter,
                        memory));
    }

    private ConnectorPageSource open(
            ConnectorSession session,
            SluiceTable table,
            SluiceSplit split,
            List<SluiceColumn> columns,
            DynamicFilter dynamicFilter,
            MemoryContext memory) {
        TableStorage folder = folder(session, table);
        LateFilter lateFilter = new LateFilter(folder, split, dynamicFilter);
        if (lateFilter.excludesFile()) {
            return ScanPageSource.pruned();
        }
        Location location = folder.resolve(split.path());
        ScanChannels channels = new ScanChannels(table, split, location, columns, types);
        TupleDomain<ColumnRef> predicate = table.hints()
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
                        table.mappingMode(),
                        channels.dataColumns(),
                        channels.needsRowPositions(),
                        predicate,
                        channels.readTypes(),
                        sessionProperties.readerOptions(session),
                        domainCompactionThreshold),
                memory);
        return new ScanPageSource(table.name(), rows, channels.channels(), lateFilter);
    }

    private TableStorage folder(ConnectorSession session, SluiceTable table) {
        TableStorage folder = storage.open(session, table.entry().location()).ofTable(table.tableId());
        boolean rewrites = table.rowId().isPresent() || table.execution().isPresent();
        return rewrites ? folder.withoutCacheFills() : folder;
    }
}
