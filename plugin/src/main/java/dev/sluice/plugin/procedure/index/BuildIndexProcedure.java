package dev.sluice.plugin.procedure.index;

import com.google.common.collect.ImmutableMap;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.index.BatchIndexer;
import dev.sluice.optimizeprocedure.index.IndexBatch;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.execute.DistributedProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.airlift.slice.Slice;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.MemoryContext;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** {@code build_index}: indexes the files that have no entry yet. It commits nothing, so it conflicts with nothing. */
public record BuildIndexProcedure(
        IndexMaintenance maintenance,
        Snapshots snapshots,
        TableCatalog catalog,
        TypeMapping types,
        SessionProperties sessionProperties)
        implements DistributedProcedure<BuildIndexProcedure.Plan, List<IndexBatch>> {
    public record Plan(TableEntry table, ColumnMappingMode mappingMode) implements ConnectorTableExecuteHandle {}

    @Override
    public Signature signature() {
        return Signature.of("build_index");
    }

    @Override
    public Plan prepare(Invocation invocation) {
        // It writes into the table's folder.
        invocation.checkCanInsert();
        return new Plan(invocation.table(), invocation.snapshot().schema().mappingMode());
    }

    /** No row flows, but a plan needs a column. */
    @Override
    public Collection<SluiceColumn> columns(Plan plan, List<SluiceColumn> all) {
        return all.subList(0, 1);
    }

    @Override
    public List<IndexBatch> splits(
            ConnectorSession session,
            SluiceTransaction transaction,
            Plan plan,
            SluiceTable source,
            Consumer<ConnectorSplit> output) {
        List<IndexBatch> batches = maintenance.unindexedBatches(transaction.snapshot(session, source));
        batches.stream().map(IndexSplit::new).forEach(output);
        return batches;
    }

    @Override
    public ConnectorPageSource pageSource(
            ConnectorSession session,
            Plan plan,
            ConnectorSplit split,
            List<SluiceColumn> columns,
            MemoryContext memory) {
        BatchIndexer indexer = new BatchIndexer(
                catalog.open(session, plan.table()).storage(),
                plan.mappingMode(),
                ((IndexSplit) split).batch(),
                types,
                sessionProperties.readerOptions(session));
        return new IndexingPageSource(plan.table().name(), indexer, memory);
    }

    @Override
    public Map<String, Long> finish(
            ConnectorSession session,
            SluiceTransaction transaction,
            Plan plan,
            List<IndexBatch> indexed,
            Collection<Slice> fragments) {
        TableEntry table = plan.table();
        // The version that was indexed may be old by now, and a merge would drop the entries of newer files.
        Snapshot latest = TableErrors.naming(table.name(), () -> snapshots.latest(transaction.open(session, table)));
        return ImmutableMap.of(
                "indexed_files",
                        indexed.stream()
                                .mapToLong(batch -> batch.files().size())
                                .sum(),
                "indexed_bytes", indexed.stream().mapToLong(IndexBatch::bytes).sum(),
                "merged_segments", (long) maintenance.merge(latest));
    }
}
