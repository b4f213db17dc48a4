package dev.sluice.log.transaction;

import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** What a transaction needs from the engine that it works for. */
public interface CommitContext {
    Author author();

    /** The batch of an application that the transaction's changes of rows are, if any. */
    Optional<SetTransaction> batch();

    List<CommitHook> hooks();

    /** Empty if the engine cannot read rows, so that conflicts are judged by whole files. */
    default Optional<Reconciler> reconciler(Snapshot read, StagedOperation loser) {
        return Optional.empty();
    }

    /** Runs a commit, to time and count it. */
    OptionalLong observe(OperationKind kind, Supplier<OptionalLong> commit);

    /** The failure as the user shall see it. */
    TrinoException explain(TrinoException failure);

    /** Deletes files that will never be committed. It must not throw. */
    void discard(TableStorage storage, List<Location> files);
}
