package dev.sluice.plugin.procedure.maintain;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.inject.Inject;
import dev.sluice.log.background.BackgroundFailures;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.checkpoint.CheckpointScheduler;
import dev.sluice.log.checkpoint.LogTail;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.TableRules;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.config.ProcedureConfig;
import dev.sluice.plugin.procedure.optimize.Compactions;
import dev.sluice.plugin.procedure.vacuum.Vacuums;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ToLongFunction;

/** Does what is due for one table, on the coordinator. An interrupt stops it. */
final class Maintenance {
    private static final Logger LOG = Logger.get(Maintenance.class);

    private final Snapshots snapshots;
    private final Compactions compactions;
    private final IndexMaintenance indexes;
    private final Vacuums vacuums;
    private final CheckpointScheduler checkpoints;
    private final BackgroundFailures failures;
    private final long maxCompactionBytes;
    /** A second run in this cluster waits, and then finds the work done. One in another cluster loses a commit's race. */
    private final LoadingCache<Location, ReentrantLock> turns =
            Caffeine.newBuilder().weakValues().build(_ -> new ReentrantLock());

    private record Step(String name, String metric, ToLongFunction<Snapshot> work) {}

    @Inject
    Maintenance(
            Snapshots snapshots,
            Compactions compactions,
            IndexMaintenance indexes,
            Vacuums vacuums,
            CheckpointScheduler checkpoints,
            BackgroundWork background,
            ProcedureConfig config) {
        this.snapshots = snapshots;
        this.compactions = compactions;
        this.indexes = indexes;
        this.vacuums = vacuums;
        this.checkpoints = checkpoints;
        this.failures = background.failures();
        this.maxCompactionBytes = config.getMaxCompactionSize().toBytes();
    }

    /** Runs every step even if one fails, and then throws the first failure. Returns the metrics. */
    Map<String, Long> run(ConnectorSession session, SluiceTransaction transaction, TableEntry table) {
        return TableErrors.naming(table.name(), () -> {
            DeltaTable opened = transaction.open(session, table);
            ReentrantLock turn = turns.get(opened.root());
            try {
                turn.lockInterruptibly();
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
                throw cancelled();
            }
            try {
                return run(table.name(), opened, steps(session, transaction, table));
            } finally {
                turn.unlock();
            }
        });
    }

    /** The vacuum reads old commits, so it comes before their cleanup. */
    private List<Step> steps(ConnectorSession session, SluiceTransaction transaction, TableEntry table) {
        return List.of(
                new Step("compaction", "compacted_files", latest -> compact(session, table.name(), latest)),
                new Step("index merge", "merged_index_segments", indexes::merge),
                new Step(
                        "vacuum",
                        "vacuumed_files",
                        latest -> vacuums.isDue(session, latest)
                                ? vacuums.runScheduled(session, transaction, table)
                                        .get("deleted_files")
                                : 0),
                new Step(
                        "checkpoint",
                        "checkpoints_written",
                        latest -> checkpoints.isOverdue(latest.header(), LogTail.of(latest))
                                ? checkpoints.checkpointNow(latest)
                                : 0),
                new Step("log cleanup", Vacuums.DELETED_LOG_FILES, latest -> vacuums.cleanUpLog(session, latest)));
    }

    private Map<String, Long> run(SchemaTableName table, DeltaTable opened, List<Step> steps) {
        Map<String, Long> metrics = new LinkedHashMap<>();
        List<RuntimeException> thrown = new ArrayList<>();
        for (Step step : steps) {
            checkNotCancelled();
            Snapshot latest = snapshots.latest(opened);
            TableRules.check(latest.header(), OperationKind.VACUUM_START);
            try {
                long done = step.work().applyAsLong(latest);
                metrics.put(step.metric(), done);
                failures.clear(opened.storage(), step.name());
                if (done > 0) {
                    LOG.info("Maintaining %s: %s = %s", table, step.metric(), done);
                }
            } catch (RuntimeException e) {
                checkNotCancelled();
                LOG.error(e, "Maintaining %s: the %s failed", table, step.name());
                failures.record(opened.storage(), step.name(), e);
                thrown.add(e);
            }
        }
        if (!thrown.isEmpty()) {
            throw thrown.getFirst();
        }
        return metrics;
    }

    private long compact(ConnectorSession session, SchemaTableName table, Snapshot latest) {
        if (!Compactions.canRewrite(latest)) {
            return 0;
        }
        try {
            return compactions
                    .compact(session, table, latest, maxCompactionBytes, Thread.currentThread()::isInterrupted)
                    .get("num_removed_files");
        } catch (TrinoException e) {
            if (!e.getErrorCode().equals(TRANSACTION_CONFLICT.toErrorCode())) {
                throw e;
            }
            LOG.info("Maintaining %s: the compaction gave way to another writer", table);
            return 0;
        }
    }

    private static void checkNotCancelled() {
        if (Thread.currentThread().isInterrupted()) {
            throw cancelled();
        }
    }

    private static TrinoException cancelled() {
        return new TrinoException(StandardErrorCode.USER_CANCELED, "The maintenance was cancelled");
    }
}
