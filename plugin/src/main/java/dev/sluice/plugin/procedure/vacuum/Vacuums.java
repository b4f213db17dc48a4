package dev.sluice.plugin.procedure.vacuum;

import com.google.common.collect.Comparators;
import dev.sluice.log.checkpoint.CheckpointScheduler;
import dev.sluice.log.cleanup.LogCleanup;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.table.Maintenance;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.folder.StoredFile;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.load.LoadRecords;
import dev.sluice.optimizeprocedure.vacuum.Vacuum;
import dev.sluice.optimizeprocedure.vacuum.VacuumMode;
import dev.sluice.optimizeprocedure.vacuum.VacuumSchedule;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.commit.TableTransactions;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Runs vacuums for the procedures, the table function and {@code system.maintain}. */
public record Vacuums(
        Transactions transactions,
        TableTransactions commits,
        IndexMaintenance indexes,
        Jobs jobs,
        Snapshots snapshots,
        CheckpointScheduler checkpoints) {
    public static final String DELETED_LOG_FILES = "deleted_log_files";

    private static final String CANDIDATE_LOG_FILES = "candidate_log_files";

    public static void checkCanVacuum(ConnectorAccessControl accessControl, SchemaTableName table) {
        accessControl.checkCanInsertIntoTable(null, table, Optional.empty());
        accessControl.checkCanDeleteFromTable(null, table, Optional.empty());
    }

    /**
     * Whether files were removed before the retention and no vacuum has covered them. It writes nothing. With a
     * retention that cannot be parsed a vacuum is always due, so that its refusal is seen.
     */
    public boolean isDue(ConnectorSession session, Snapshot latest) {
        if (!latest.table().log().allows(Maintenance.DATA_CLEANUP)) {
            return false;
        }
        TableConfiguration table = latest.header().configuration();
        return Retentions.isUnknown(table)
                || VacuumSchedule.isDue(
                        latest,
                        Retentions.byDefault(session, table),
                        jobs.start(session, "check of " + latest.storage().root()));
    }

    /**
     * A full vacuum at the default retention, which leaves no entry in the history if there is nothing to delete, and
     * leaves the log to {@link #cleanUpLog(ConnectorSession, Snapshot)}.
     */
    public Map<String, Long> runScheduled(ConnectorSession session, SluiceTransaction transaction, TableEntry table) {
        Duration retention = Retentions.choose(
                session,
                table.name(),
                transaction.latest(session, table).header().configuration(),
                Optional.empty());
        return deleteFiles(
                session, transaction, new VacuumRequest(table, retention.toMillis(), VacuumMode.FULL, false), false);
    }

    /** Cleans up the log as a vacuum at the default retention does, and returns how many files it deleted. */
    public long cleanUpLog(ConnectorSession session, Snapshot latest) {
        return cleanUpLog(latest, Retentions.byDefault(session, latest.header().configuration()));
    }

    private long cleanUpLog(Snapshot latest, Duration retention) {
        if (!latest.table().log().allows(Maintenance.METADATA_CLEANUP)) {
            return 0;
        }
        // The table may have raised its retention since the statement was planned.
        Duration kept =
                Comparators.max(retention, latest.header().configuration().deletedFileRetention());
        return checkpoints.cleanUpNow(latest, kept) + LoadRecords.deleteUnused(snapshots, latest);
    }

    Map<String, Long> run(ConnectorSession session, SluiceTransaction transaction, VacuumRequest request) {
        Duration retention = Duration.ofMillis(request.retentionMillis());
        Map<String, Long> metrics = new LinkedHashMap<>(
                request.dryRun()
                        ? dryRun(session, transaction, request, _ -> {})
                        : deleteFiles(session, transaction, request, true));
        // The vacuum reads old commits, so their cleanup comes after it.
        TableErrors.run(request.table().name(), () -> {
            Snapshot latest = snapshots.latest(transaction.open(session, request.table()));
            if (request.dryRun()) {
                metrics.put(CANDIDATE_LOG_FILES, LogCleanup.countExpired(latest, retention));
            } else {
                metrics.put(DELETED_LOG_FILES, cleanUpLog(latest, retention));
            }
        });
        return metrics;
    }

    Map<String, Long> dryRun(
            ConnectorSession session,
            SluiceTransaction transaction,
            VacuumRequest request,
            Consumer<StoredFile> consumer) {
        Job job = jobs.start(
                session,
                transaction.statement(session).sweeps(),
                "dry run of a vacuum of " + request.table().name());
        return TableErrors.naming(
                request.table().name(),
                () -> vacuum(transaction.latest(session, request.table()), transaction, request, job)
                        .dryRun(consumer));
    }

    private Map<String, Long> deleteFiles(
            ConnectorSession session, SluiceTransaction transaction, VacuumRequest request, boolean alwaysRecorded) {
        SchemaTableName name = request.table().name();
        Job job = jobs.start(session, transaction.statement(session).sweeps(), "vacuum of " + name);
        return TableErrors.naming(name, () -> {
            Snapshot latest = job.latest(transaction.latest(session, request.table()));
            return vacuum(latest, transaction, request, job).run(indexes, operation -> {
                if (alwaysRecorded || job.total(Vacuum.CANDIDATE_FILES) > 0) {
                    commits.begin(session, name, job.latest(latest)).commit(StagedOperation.of(operation, List.of()));
                }
            });
        });
    }

    private Vacuum vacuum(Snapshot latest, SluiceTransaction transaction, VacuumRequest request, Job job) {
        return new Vacuum(
                latest,
                Duration.ofMillis(request.retentionMillis()),
                request.mode(),
                () -> transactions.earliestUse(latest.storage(), transaction),
                job);
    }
}
