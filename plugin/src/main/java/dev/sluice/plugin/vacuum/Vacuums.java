package dev.sluice.plugin.vacuum;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import com.google.common.collect.Comparators;
import com.google.inject.Inject;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.folder.StoredFile;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.vacuum.Vacuum;
import dev.sluice.optimizeprocedure.vacuum.VacuumMode;
import dev.sluice.optimizeprocedure.vacuum.VacuumSchedule;
import dev.sluice.plugin.catalog.Jobs;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.catalog.Tables;
import dev.sluice.plugin.catalog.Transactions;
import dev.sluice.plugin.commit.Commits;
import dev.sluice.plugin.commit.Write;
import dev.sluice.plugin.procedure.Arguments;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.Nullable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Runs vacuums for the procedures, the table function and {@code system.maintain}. */
public final class Vacuums {
    private final Transactions transactions;
    private final Commits commits;
    private final IndexMaintenance indexes;
    private final Jobs jobs;

    @Inject
    Vacuums(Transactions transactions, Commits commits, IndexMaintenance indexes, Jobs jobs) {
        this.indexes = indexes;
        this.transactions = transactions;
        this.commits = commits;
        this.jobs = jobs;
    }

    public static void checkCanVacuum(ConnectorAccessControl accessControl, SchemaTableName table) {
        accessControl.checkCanInsertIntoTable(null, table, Optional.empty());
        accessControl.checkCanDeleteFromTable(null, table, Optional.empty());
    }

    /** Whether files were removed before the retention and no vacuum has covered them. It writes nothing. */
    public boolean isDue(ConnectorSession session, Snapshot latest) {
        return VacuumSchedule.isDue(
                latest,
                defaultRetention(session, latest),
                jobs.start(session, "check of " + latest.storage().root()));
    }

    /** A full vacuum at the default retention, which leaves no entry in the history if there is nothing to delete. */
    public Map<String, Long> runScheduled(ConnectorSession session, Tables tables, TableEntry table) {
        Duration retention = defaultRetention(session, tables.latest(session, table));
        return run(session, tables, new VacuumRequest(table, retention.toMillis(), VacuumMode.FULL, false), false);
    }

    static VacuumRequest request(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            Tables tables,
            SchemaTableName name,
            @Nullable String retention,
            @Nullable String mode,
            boolean dryRun) {
        checkCanVacuum(accessControl, name);
        Optional<Duration> specified = Optional.ofNullable(retention).map(text -> parseRetention(session, text));
        VacuumMode parsedMode = Arguments.mode(mode, VacuumMode.FULL);
        TableEntry table = Arguments.existing(tables, name);
        Snapshot latest = tables.latest(session, table);
        TableErrors.run(name, () -> Protocols.checkWritable(latest.header().protocol()));
        return new VacuumRequest(
                table,
                specified.orElseGet(() -> defaultRetention(session, latest)).toMillis(),
                parsedMode,
                dryRun);
    }

    private static Duration defaultRetention(ConnectorSession session, Snapshot latest) {
        return Comparators.max(latest.header().configuration().deletedFileRetention(), floor(session));
    }

    private static Duration floor(ConnectorSession session) {
        return Duration.ofMillis(VacuumSessionProperties.minRetention(session).toMillis());
    }

    private static Duration parseRetention(ConnectorSession session, String text) {
        Duration retention;
        try {
            retention = TableConfiguration.parseInterval(text)
                    .orElseGet(() -> Duration.ofMillis(
                            io.airlift.units.Duration.valueOf(text).toMillis()));
        } catch (IllegalArgumentException e) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "retention is '%s', and must be a duration such as '7d' or '36h'".formatted(text),
                    e);
        }
        if (retention.compareTo(floor(session)) < 0) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "The retention %s is shorter than the minimum retention, %s, and could delete files that running statements need. The catalog property delta.vacuum.min-retention and the session property %s set the minimum"
                            .formatted(
                                    text,
                                    VacuumSessionProperties.minRetention(session),
                                    VacuumSessionProperties.MIN_RETENTION));
        }
        return retention;
    }

    Map<String, Long> run(ConnectorSession session, Tables tables, VacuumRequest request) {
        return request.dryRun() ? dryRun(session, tables, request, _ -> {}) : run(session, tables, request, true);
    }

    Map<String, Long> dryRun(
            ConnectorSession session, Tables tables, VacuumRequest request, Consumer<StoredFile> consumer) {
        Job job =
                jobs.start(session, "dry run of a vacuum of " + request.table().name());
        return TableErrors.naming(
                request.table().name(),
                () -> vacuum(tables.latest(session, request.table()), tables, request, job)
                        .dryRun(consumer));
    }

    private Map<String, Long> run(
            ConnectorSession session, Tables tables, VacuumRequest request, boolean alwaysRecorded) {
        SchemaTableName name = request.table().name();
        Job job = jobs.start(session, "vacuum of " + name);
        return TableErrors.naming(name, () -> {
            Snapshot latest = job.latest(tables.latest(session, request.table()));
            return vacuum(latest, tables, request, job).run(indexes, operation -> {
                if (alwaysRecorded || job.total(Vacuum.CANDIDATE_FILES) > 0) {
                    commits.commit(
                            session, job.latest(latest), new Write(name, operation, List.of(), List.of(), List.of()));
                }
            });
        });
    }

    private Vacuum vacuum(Snapshot latest, Tables tables, VacuumRequest request, Job job) {
        return new Vacuum(
                latest,
                Duration.ofMillis(request.retentionMillis()),
                request.mode(),
                () -> transactions.earliestUse(latest.storage(), tables),
                job);
    }
}
