package dev.sluice.plugin.cache;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import dev.sluice.cache.statistics.TierStatistics;
import io.trino.spi.Node;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.InMemoryRecordSet;
import io.trino.spi.connector.RecordCursor;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.metrics.Distribution;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;

/** {@code system.cache_stats}: a row for each node and tier, and none while the cache is off. */
record CacheStatisticsTable(CatalogCache cache, Node node) implements SystemTable {
    private static final ConnectorTableMetadata METADATA = new ConnectorTableMetadata(
            new SchemaTableName("system", "cache_stats"),
            List.of(
                    new ColumnMetadata("node_id", VARCHAR),
                    new ColumnMetadata("tier", VARCHAR),
                    new ColumnMetadata("size_bytes", BIGINT),
                    new ColumnMetadata("max_size_bytes", BIGINT),
                    new ColumnMetadata("entries", BIGINT),
                    new ColumnMetadata("hits", BIGINT),
                    new ColumnMetadata("misses", BIGINT),
                    new ColumnMetadata("evictions", BIGINT),
                    new ColumnMetadata("bytes_saved", BIGINT),
                    new ColumnMetadata("pending_bytes", BIGINT),
                    new ColumnMetadata("dropped_fills", BIGINT),
                    new ColumnMetadata("faults", BIGINT),
                    new ColumnMetadata("problem", VARCHAR)));

    @Override
    public Distribution getDistribution() {
        return Distribution.ALL_NODES;
    }

    @Override
    public ConnectorTableMetadata getTableMetadata() {
        return METADATA;
    }

    @Override
    public RecordCursor cursor(
            ConnectorTransactionHandle transaction, ConnectorSession session, TupleDomain<Integer> constraint) {
        InMemoryRecordSet.Builder rows = InMemoryRecordSet.builder(METADATA);
        cache.node().ifPresent(node -> {
            addRow(rows, "memory", node.memoryStatistics());
            addRow(rows, "disk", node.diskStatistics());
        });
        return rows.build().cursor();
    }

    private void addRow(InMemoryRecordSet.Builder rows, String name, TierStatistics tier) {
        rows.addRow(
                node.getNodeIdentifier(),
                name,
                tier.sizeBytes(),
                tier.maxSizeBytes(),
                tier.entries(),
                tier.hits(),
                tier.misses(),
                tier.evictions(),
                tier.bytesSaved(),
                tier.pendingBytes(),
                tier.droppedFills(),
                tier.faults(),
                tier.problem().orElse(null));
    }
}
