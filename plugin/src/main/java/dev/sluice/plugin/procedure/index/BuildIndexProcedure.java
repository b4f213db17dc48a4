package dev.sluice.plugin.procedure.index;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.index.BatchIndexer;
import dev.sluice.optimizeprocedure.index.IndexBatch;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import dev.sluice.plugin.catalog.Storage;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.execute.DistributedProcedure;
import dev.sluice.plugin.execute.Execution;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.FixedSplitSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code build_index}: indexes the files that have no entry yet. It commits nothing, so it conflicts with nothing. */
final class BuildIndexProcedure implements DistributedProcedure {
    private final IndexMaintenance maintenance;
    private final Snapshots snapshots;
    private final Storage storage;
    private final TypeMapping types;
    private final SessionProperties sessionProperties;

    @Inject
    BuildIndexProcedure(
            IndexMaintenance maintenance,
            Snapshots snapshots,
            Storage storage,
            TypeMapping types,
            SessionProperties sessionProperties) {
        this.maintenance = maintenance;
        this.snapshots = snapshots;
        this.storage = storage;
        this.types = types;
        this.sessionProperties = sessionProperties;
    }

    @Override
    public TableProcedureMetadata signature() {
        return new TableProcedureMetadata(
                IndexBuild.NAME, TableProcedureExecutionMode.distributedWithFilteringAndRepartitioning(), List.of());
    }

    @Override
    public Execution prepare(Invocation invocation) {
        SluiceTable table = invocation.table();
        // Trino's file-based rules let anyone run a table procedure, and this one writes into the table's folder.
        invocation.accessControl().checkCanInsertIntoTable(null, table.name(), Optional.empty());
        return new IndexBuild(table.entry(), table.version(), table.mappingMode());
    }

    /** No row flows, but a plan needs a column. */
    @Override
    public Collection<SluiceColumn> columns(Execution execution, List<SluiceColumn> all) {
        return all.subList(0, 1);
    }

    @Override
    public Execution begin(
            ConnectorSession session, SluiceTransaction transaction, Execution execution, SluiceTable source) {
        if (!source.predicate().isAll()) {
            throw new TrinoException(NOT_SUPPORTED, "build_index takes no WHERE clause");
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
        List<IndexBatch> batches = TableErrors.naming(
                source.name(), () -> maintenance.unindexedBatches(transaction.snapshot(session, source)));
        Planned planned = new Planned(
                batches.stream().mapToLong(batch -> batch.files().size()).sum(),
                batches.stream().mapToLong(IndexBatch::bytes).sum());
        return new FixedSplitSource(batches.stream().map(IndexSplit::new).toList()) {
            @Override
            public Optional<List<Object>> getTableExecuteSplitsInfo() {
                return Optional.of(List.of(planned));
            }
        };
    }

    @Override
    public Optional<ConnectorPageSource> pageSource(
            ConnectorSession session,
            Execution execution,
            ConnectorSplit split,
            List<SluiceColumn> columns,
            MemoryContext memory) {
        IndexBuild build = (IndexBuild) execution;
        BatchIndexer indexer = new BatchIndexer(
                storage.open(session, build.table().location()),
                build.mappingMode(),
                ((IndexSplit) split).batch(),
                types,
                sessionProperties.readerOptions(session));
        return Optional.of(new IndexingPageSource(build.table().name(), indexer, memory));
    }

    @Override
    public Map<String, Long> finish(
            ConnectorSession session,
            SluiceTransaction transaction,
            Execution execution,
            Collection<Slice> fragments,
            List<Object> splitState) {
        TableEntry table = ((IndexBuild) execution).table();
        Planned planned = (Planned) splitState.getFirst();
        // The version that was indexed may be old by now, and a merge would drop the entries of newer files.
        Snapshot latest = TableErrors.naming(
                table.name(), () -> snapshots.latest(transaction.storage(session, table.location())));
        return ImmutableMap.of(
                "indexed_files", planned.files(),
                "indexed_bytes", planned.bytes(),
                "merged_segments", (long) maintenance.merge(latest));
    }

    private record Planned(long files, long bytes) {}
}
