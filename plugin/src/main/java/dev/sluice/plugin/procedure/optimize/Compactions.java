package dev.sluice.plugin.procedure.optimize;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.table.Maintenance;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.optimizeprocedure.compaction.FileGroup;
import dev.sluice.optimizeprocedure.compaction.FileSelection;
import dev.sluice.optimizeprocedure.compaction.Goal;
import dev.sluice.optimizeprocedure.compaction.GroupRewriter;
import dev.sluice.optimizeprocedure.compaction.OptimizeSurvey;
import dev.sluice.optimizeprocedure.compaction.Partition;
import dev.sluice.optimizeprocedure.compaction.Reformat;
import dev.sluice.optimizeprocedure.compaction.Rewrite;
import dev.sluice.optimizeprocedure.compaction.RewriteResult;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import dev.sluice.optimizeprocedure.compaction.Written;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Bounded compaction on the coordinator, in the caller's thread. */
public record Compactions(Workbenches workbenches, RewriteCommits commits, Transactions transactions) {
    /** Bounds the list of files and the size of the commit. */
    private static final int MAX_FILES = 10_000;

    private static final int FILES_AHEAD = 4;

    /** A table that only another engine may write, or that only its catalog may optimize, can still be vacuumed and checkpointed here. */
    public static boolean canRewrite(Snapshot snapshot) {
        return Protocols.isWritable(
                        snapshot.header().protocol(), snapshot.header().metadata())
                && snapshot.table().log().allows(Maintenance.DATA_REORGANIZATION);
    }

    public OptimizeSurvey survey(ConnectorSession session, Snapshot snapshot) {
        return OptimizeSurvey.of(snapshot, goal(session, snapshot, Goal.Scope.DUE));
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
            return transactions.whileWriting(read.storage(), () -> {
                try (TableTransaction transaction = commits.begin(session, table, read)) {
                    transaction.checkCanCommit(OperationKind.OPTIMIZE);
                    Workbench bench = workbenches.open(session, read.storage(), FILES_AHEAD);
                    Rewrite rewrite = Rewrite.of(read.header(), goal);
                    List<FileGroup> groups = bench.withRowCounts(due);
                    List<Written> written = new ArrayList<>();
                    for (FileGroup group : groups) {
                        written.add(new GroupRewriter(bench, rewrite, group).run(cancelled));
                        transaction.ownAdded(written.getLast().files());
                    }
                    return commits.commit(
                            transaction, new RewriteResult(read.header(), goal, groups, Written.sum(written)));
                }
            });
        });
    }

    /** Writes some files anew as another definition wants them, for a transaction that is to commit the returned actions. */
    public List<Action> reformat(
            ConnectorSession session, TableTransaction transaction, TableHeader wanted, Predicate<AddFile> chosen) {
        Snapshot read = transaction.snapshot();
        return new Reformat(
                        workbenches.open(session, read.storage(), FILES_AHEAD),
                        read,
                        wanted,
                        workbenches.targetBytes(session, wanted))
                .run(chosen, transaction::ownAdded, Thread.currentThread()::isInterrupted);
    }

    private Goal goal(ConnectorSession session, Snapshot snapshot, Goal.Scope scope) {
        return Goal.of(snapshot.header(), scope, workbenches.targetBytes(session, snapshot.header()));
    }
}
