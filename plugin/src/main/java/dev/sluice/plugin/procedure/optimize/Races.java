package dev.sluice.plugin.procedure.optimize;

import com.google.inject.Inject;
import dev.sluice.log.deletionvector.RecentVectors;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.transaction.Reconciler;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.optimizeprocedure.race.Race;
import dev.sluice.plugin.commit.Reconcilers;
import io.trino.spi.connector.ConnectorSession;

/** Reconciles commits on the coordinator, with the settings of a session's rewrites. */
final class Races implements Reconcilers {
    private static final int FILES_AT_ONCE = 4;

    private final Workbenches workbenches;
    private final TypeMapping types;
    private final RecentVectors vectors = new RecentVectors();

    @Inject
    Races(Workbenches workbenches, TypeMapping types) {
        this.workbenches = workbenches;
        this.types = types;
    }

    @Override
    public Reconciler create(ConnectorSession session, Snapshot read, StagedOperation loser) {
        return Race.reconciler(read, loser, workbenches.open(session, read.storage(), FILES_AT_ONCE), types, vectors);
    }
}
