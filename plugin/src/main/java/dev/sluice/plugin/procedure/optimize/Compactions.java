package dev.sluice.plugin.procedure.optimize;

import com.google.inject.Inject;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.compaction.FileGroup;
import dev.sluice.optimizeprocedure.compaction.FileSelection;
import dev.sluice.optimizeprocedure.compaction.Goal;
import dev.sluice.optimizeprocedure.compaction.GroupRewriter;
import dev.sluice.optimizeprocedure.compaction.OptimizeSurvey;
import dev.sluice.optimizeprocedure.compaction.Partition;
import dev.sluice.optimizeprocedure.compaction.Rewrite;
import dev.sluice.optimizeprocedure.compaction.RewriteResult;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import dev.sluice.optimizeprocedure.compaction.Written;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.commit.StatementCommits;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Bounded compaction on the coordinator, in the caller's thread. */
public final class Compactions {
    /** Bounds the list of files and the size of the commit. */
    private static final int MAX_FILES = 10_000;

    private static final int FILES_AHEAD = 4;

    private final Workbenches workbenches;
    private final RewriteCommits commits;
    private final IndexMerges indexMerges;
    private final Transactions transactions;

    @Inject
    Compactions(Workbenches workbenches, RewriteCommits commits, IndexMerges indexMerges, Transactions transactions) {
        this.workbenches = workbenches;
        this.commits = commits;
        this.indexMerges = indexMerges;
        this.transactions = transactions;
    }

    /** A table that only another engine may write can still be vacuumed and checkpointed here. */
    public static boolean canRewrite(Snapshot snapshot) {
        return Protocols.isWritable(
                snapshot.header().protocol(), snapshot.header().metadata());
    }

    public OptimizeSurvey survey(ConnectorSession session, Snapshot snapshot) {
        return OptimizeSurvey.of(
                snapshot, goal(session, snapshot, Goal.Scope.DUE), goal(session, snapshot, Goal.Scope.ROUTINE));
    }

    /** Rewrites small files and those with many deleted rows. Returns the metrics of {@code optimize}, and commits nothing if nothing is due. */
    public Map<String, Long> compact(
            ConnectorSession session, SchemaTableName table, Snapshot read, long maxBytes, BooleanSupplier cancelled) {
        return compact(session, table, read, goal(session, read, Goal.Scope.ROUTINE), _ -> true, maxBytes, cancelled);
    }

    Map<String, Long> compact(
            ConnectorSession session,
            SchemaTableName table,
            Snapshot read,
            Goal goal,
            Predicate<Partition> partitions,
            long maxBytes,
            BooleanSupplier cancelled) {
        return TableErrors.naming(table, () -> {
            List<FileGroup> due = FileSelection.of(read, goal, partitions).within(maxBytes, MAX_FILES);
            if (due.isEmpty()) {
                return new RewriteResult(read.header(), goal, due, Written.sum(List.of())).metrics();
            }
            commits.checkCanCommit(read);
            Workbench bench = workbenches.open(session, read.storage(), FILES_AHEAD);
            List<FileGroup> groups = bench.withRowCounts(due);
            Map<String, Long> metrics = transactions.whileWriting(read.storage(), () -> {
                Written written = rewrite(bench, Rewrite.of(read.header(), goal), groups, cancelled);
                return commits.commit(session, table, read, new RewriteResult(read.header(), goal, groups, written));
            });
            indexMerges.afterRewriteOf(read);
            return metrics;
        });
    }

    private Goal goal(ConnectorSession session, Snapshot snapshot, Goal.Scope scope) {
        return Goal.of(snapshot.header(), scope, workbenches.targetBytes(session, snapshot.header()));
    }

    private static Written rewrite(
            Workbench bench, Rewrite rewrite, List<FileGroup> groups, BooleanSupplier cancelled) {
        List<Written> written = new ArrayList<>();
        try {
            groups.forEach(group -> written.add(new GroupRewriter(bench, rewrite, group).run(cancelled)));
            return Written.sum(written);
        } catch (RuntimeException e) {
            StatementCommits.discard(
                    bench.storage(),
                    Written.sum(written).files().stream()
                            .map(file -> bench.storage().resolve(file.path()))
                            .toList());
            throw e;
        }
    }
}
