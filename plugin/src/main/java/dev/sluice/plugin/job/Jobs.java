package dev.sluice.plugin.job;

import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.transaction.Sweeps;
import io.trino.spi.connector.ConnectorSession;

/** Starts the jobs of vacuum, clone and restore. */
public record Jobs(Snapshots snapshots, TableCatalog catalog, CloneSearch clones, Parallel parallel) {
    /** The job is cancelled by interrupting the calling thread. */
    public Job start(ConnectorSession session, String description) {
        return start(session, new Sweeps(), description);
    }

    /** For one of a statement's jobs that may each search the catalog for clones. */
    public Job start(ConnectorSession session, Sweeps sweeps, String description) {
        return new Job(
                "%s (query %s)".formatted(description, session.getQueryId()),
                snapshots,
                catalog.tablesByFolder(session),
                (source, retention, job) -> clones.find(session, sweeps, source, retention, job),
                parallel);
    }
}
