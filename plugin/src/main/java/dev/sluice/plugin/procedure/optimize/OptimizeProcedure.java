package dev.sluice.plugin.procedure.optimize;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.optimizeprocedure.compaction.FileGroup;
import dev.sluice.optimizeprocedure.compaction.FileSelection;
import dev.sluice.optimizeprocedure.compaction.Goal;
import dev.sluice.optimizeprocedure.compaction.Rewrite;
import dev.sluice.optimizeprocedure.compaction.RewriteResult;
import dev.sluice.optimizeprocedure.compaction.RewriteTask;
import dev.sluice.optimizeprocedure.compaction.TaskPlanner;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import dev.sluice.optimizeprocedure.compaction.Written;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.execute.DistributedProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.handle.ExactRow;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.write.ByBucket;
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

/** {@code ALTER TABLE EXECUTE optimize}. */
record OptimizeProcedure(TableCatalog catalog, Workbenches workbenches, RewritePlaces places, RewriteCommits commits)
        implements DistributedProcedure<Optimization, List<FileGroup>> {
    /** Enough to hide the latency of an object store behind the writing of small files. */
    private static final int FILES_AHEAD = 16;

    @Override
    public Signature signature() {
        return OptimizeArguments.SIGNATURE;
    }

    @Override
    public Optimization prepare(Invocation invocation) {
        invocation.checkCanInsert();
        Snapshot snapshot = invocation.snapshot();
        TableHeader header = snapshot.header();
        return TableErrors.naming(invocation.name(), () -> {
            Goal goal =
                    OptimizeArguments.goal(invocation, header, workbenches.targetBytes(invocation.session(), header));
            commits.begin(invocation.session(), invocation.name(), snapshot).checkCanCommit(OperationKind.OPTIMIZE);
            // Trino refuses a WHERE that is not enforced, and planning loads no large list to enforce one.
            var _ = snapshot.tryHoldFiles();
            return new Optimization(invocation.table(), snapshot.version(), Rewrite.of(header, goal));
        });
    }

    @Override
    public Collection<SluiceColumn> columns(Optimization plan, List<SluiceColumn> all) {
        return List.of(all.stream()
                .filter(column -> column.role() == SluiceColumn.Role.EXACT_ROW)
                .findAny()
                .orElseThrow(() -> new TrinoException(
                        NOT_SUPPORTED, "Cannot optimize a table that has a column named " + ExactRow.NAME)));
    }

    @Override
    public Optional<ConnectorTableLayout> layout(
            ConnectorSession session, SluiceTransaction transaction, Optimization plan) {
        return plan.rewrite().goal().arrangement().movesRows()
                ? Optional.of(new ConnectorTableLayout(ByBucket.INSTANCE, List.of(ExactRow.NAME), false))
                : Optional.empty();
    }

    @Override
    public boolean takesWhere() {
        return true;
    }

    /** Returns the replaced files, which are the same in every attempt. */
    @Override
    public List<FileGroup> splits(
            ConnectorSession session,
            SluiceTransaction transaction,
            Optimization plan,
            SluiceTable source,
            Consumer<ConnectorSplit> output) {
        Snapshot read = transaction.at(session, plan.table(), plan.version());
        Workbench bench = workbenches.open(session, read.storage(), FILES_AHEAD);
        List<FileGroup> partitions = bench.withRowCounts(
                FileSelection.matching(read, plan.rewrite().goal(), source.enforcedPruner(read.storage()))
                        .all());
        TaskPlanner planner =
                new TaskPlanner(bench, plan.rewrite(), partitions, SessionProperties.maxSplitBytes(session));
        for (FileGroup partition : partitions) {
            planner.tasks(partition, Thread.currentThread()::isInterrupted).stream()
                    .map(RewriteSplit::new)
                    .forEach(output);
        }
        return partitions;
    }

    @Override
    public ConnectorPageSource pageSource(
            ConnectorSession session,
            Optimization plan,
            ConnectorSplit split,
            List<SluiceColumn> columns,
            MemoryContext memory) {
        RewriteTask task = ((RewriteSplit) split).task();
        Workbench bench = bench(session, plan);
        return task.scatter().isPresent()
                ? new ScatterSource(plan, bench, task, memory)
                : new RewritingSource(plan, bench, task.group(), places, session.getQueryId(), memory);
    }

    @Override
    public ConnectorPageSink sink(ConnectorSession session, Optimization plan) {
        return new RewriteSink(plan, bench(session, plan));
    }

    @Override
    public Map<String, Long> finish(
            ConnectorSession session,
            SluiceTransaction transaction,
            Optimization plan,
            List<FileGroup> replaced,
            Collection<Slice> fragments) {
        Snapshot read = transaction.at(session, plan.table(), plan.version());
        Written written = Written.sum(fragments.stream().map(Written::decode).toList());
        try (TableTransaction rewrite = commits.begin(session, plan.table().name(), read)) {
            rewrite.ownAdded(written.files());
            RewriteResult result =
                    new RewriteResult(read.header(), plan.rewrite().goal(), replaced, written);
            return TableErrors.naming(plan.table().name(), () -> commits.commit(rewrite, result));
        }
    }

    private Workbench bench(ConnectorSession session, Optimization plan) {
        return workbenches.open(session, catalog.open(session, plan.table()).storage(), FILES_AHEAD);
    }
}
