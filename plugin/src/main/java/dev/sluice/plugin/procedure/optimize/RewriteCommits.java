package dev.sluice.plugin.procedure.optimize;

import com.google.inject.Inject;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.compaction.RewriteResult;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.commit.StatementCommits;
import dev.sluice.plugin.commit.StatementWrite;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;

/** Ends a rewrite. */
final class RewriteCommits {
    private final StatementCommits commits;

    @Inject
    RewriteCommits(StatementCommits commits) {
        this.commits = commits;
    }

    /** Refuses a table that could not take the commit, before anything is written. */
    void checkCanCommit(Snapshot read) {
        Protocols.checkWritable(read.header().protocol(), read.header().metadata());
        commits.checkStore(read.storage());
    }

    /** Commits unless nothing was replaced, and returns the metrics. */
    Map<String, Long> commit(ConnectorSession session, SchemaTableName table, Snapshot read, RewriteResult result) {
        // No reads are declared: only a commit that touched a replaced file can make this one wrong.
        StatementWrite write =
                StatementWrite.ofNewFiles(table, read.storage(), result.operation(), List.of(), result.actions());
        try {
            result.check();
        } catch (TrinoException e) {
            StatementCommits.discard(read.storage(), write.ownFiles());
            throw TableErrors.named(table, e);
        }
        if (!result.replaced().isEmpty()) {
            commits.commit(session, read, write);
        }
        return result.metrics();
    }
}
