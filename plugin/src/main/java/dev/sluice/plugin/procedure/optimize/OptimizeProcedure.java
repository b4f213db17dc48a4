package dev.sluice.plugin.procedure.optimize;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.inject.Inject;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.optimizeprocedure.compaction.FileGroup;
import dev.sluice.optimizeprocedure.compaction.FileSelection;
import dev.sluice.optimizeprocedure.compaction.Goal;
import dev.sluice.optimizeprocedure.compaction.Rewrite;
import dev.sluice.optimizeprocedure.compaction.RewriteResult;
import dev.sluice.optimizeprocedure.compaction.RewriteTask;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import dev.sluice.optimizeprocedure.compaction.Written;
import dev.sluice.plugin.catalog.Storage;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.execute.DistributedProcedure;
import dev.sluice.plugin.execute.Execution;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.handle.ExactRow;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.write.ByBucket;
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
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code ALTER TABLE EXECUTE optimize}. */
final class OptimizeProcedure implements DistributedProcedure {
    static final String NAME = "OPTIMIZE";

    /** Enough to hide the latency of an object store behind the writing of small files. */
    private static final int FILES_AHEAD = 16;

    private final Storage storage;
    private final Workbenches workbenches;
    private final RewritePlaces places;
    private final RewriteCommits commits;
    private final IndexMerges indexMerges;

    @Inject
    OptimizeProcedure(
            Storage storage,
            Workbenches workbenches,
            RewritePlaces places,
            RewriteCommits commits,
            IndexMerges indexMerges) {
        this.storage = storage;
        this.workbenches = workbenches;
        this.places = places;
        this.commits = commits;
        this.indexMerges = indexMerges;
    }

    @Override
    public TableProcedureMetadata signature() {
        return new TableProcedureMetadata(
                NAME, TableProcedureExecutionMode.distributedWithFilteringAndRepartitioning(), OptimizeArguments.all());
    }

    @Override
    public Execution prepare(Invocation invocation) {
        // Trino has asked for the right to execute the procedure, but its file-based rules give that to everyone.
        invocation
                .accessControl()
                .checkCanInsertIntoTable(null, invocation.table().name(), Optional.empty());
        Snapshot snapshot = invocation.snapshot();
        TableHeader header = snapshot.header();
        return TableErrors.naming(invocation.table().name(), () -> {
            Goal goal =
                    OptimizeArguments.goal(invocation, header, workbenches.targetBytes(invocation.session(), header));
            commits.checkCanCommit(snapshot);
            return new Optimization(invocation.table().entry(), snapshot.version(), Rewrite.of(header, goal));
        });
    }

    @Override
    public Collection<SluiceColumn> columns(Execution execution, List<SluiceColumn> all) {
        return List.of(all.stream()
                .filter(column -> column.role() == SluiceColumn.Role.EXACT_ROW)
                .findAny()
                .orElseThrow(() -> new TrinoException(
                        NOT_SUPPORTED, "Cannot optimize a table that has a column named " + ExactRow.NAME)));
    }

    @Override
    public Optional<ConnectorTableLayout> layout(
            ConnectorSession session, SluiceTransaction transaction, Execution execution) {
        return ((Optimization) execution).rewrite().goal().arrangement().movesRows()
                ? Optional.of(new ConnectorTableLayout(ByBucket.INSTANCE, List.of(ExactRow.NAME), false))
                : Optional.empty();
    }

    @Override
    public ConnectorSplitSource splits(
            ConnectorSession session,
            SluiceTransaction transaction,
            Execution execution,
            SluiceTable source,
            Constraint constraint) {
        Optimization optimization = (Optimization) execution;
        Snapshot snapshot = transaction.at(session, optimization.table(), optimization.version());
        Workbench bench = workbenches.open(session, snapshot.storage(), FILES_AHEAD);
        return new RewriteSplitSource(
                optimization,
                bench,
                () -> bench.withRowCounts(FileSelection.matching(
                                snapshot, optimization.rewrite().goal(), source.enforcedPruner(snapshot.storage()))
                        .all()),
                SessionProperties.maxSplitBytes(session));
    }

    @Override
    public Optional<ConnectorPageSource> pageSource(
            ConnectorSession session,
            Execution execution,
            ConnectorSplit split,
            List<SluiceColumn> columns,
            MemoryContext memory) {
        Optimization optimization = (Optimization) execution;
        RewriteTask task = ((RewriteSplit) split).task();
        Workbench bench = bench(session, optimization);
        return Optional.of(
                task.scatter().isPresent()
                        ? new ScatterSource(optimization, bench, task, memory)
                        : new RewritingSource(optimization, bench, task.group(), places, session.getQueryId(), memory));
    }

    @Override
    public ConnectorPageSink sink(ConnectorSession session, Execution execution, ConnectorPageSinkId id) {
        Optimization optimization = (Optimization) execution;
        return new RewriteSink(optimization, bench(session, optimization));
    }

    @Override
    public Map<String, Long> finish(
            ConnectorSession session,
            SluiceTransaction transaction,
            Execution execution,
            Collection<Slice> fragments,
            List<Object> splitState) {
        Optimization optimization = (Optimization) execution;
        Snapshot read = transaction.at(session, optimization.table(), optimization.version());
        RewriteResult result = new RewriteResult(
                read.header(),
                optimization.rewrite().goal(),
                splitState.stream().map(FileGroup.class::cast).toList(),
                Written.sum(fragments.stream().map(Written::decode).toList()));
        Map<String, Long> metrics = commits.commit(session, optimization.table().name(), read, result);
        indexMerges.afterRewriteOf(read);
        return metrics;
    }

    private Workbench bench(ConnectorSession session, Optimization optimization) {
        return workbenches.open(
                session, storage.open(session, optimization.table().location()), FILES_AHEAD);
    }
}
