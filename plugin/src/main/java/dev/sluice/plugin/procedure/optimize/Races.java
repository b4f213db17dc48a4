package dev.sluice.plugin.procedure.optimize;

import dev.sluice.log.deletionvector.RecentVectors;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.transaction.Reconciler;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.optimizeprocedure.race.Race;
import dev.sluice.plugin.commit.Reconcilers;
import io.trino.spi.connector.ConnectorSession;

/** Reconciles commits on the coordinator, with the settings of a session's rewrites. */
record Races(Workbenches workbenches, TypeMapping types, RecentVectors vectors) implements Reconcilers {
    private static final int FILES_AT_ONCE = 4;

    @Override
    public Reconciler create(ConnectorSession session, Snapshot read, StagedOperation loser) {
        return Race.reconciler(read, loser, workbenches.open(session, read.storage(), FILES_AT_ONCE), types, vectors);
    }
}
