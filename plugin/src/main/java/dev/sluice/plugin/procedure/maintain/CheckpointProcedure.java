package dev.sluice.plugin.procedure.maintain;

import dev.sluice.log.checkpoint.CheckpointScheduler;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.transaction.SluiceTransaction;

/** {@code CALL system.checkpoint}. */
record CheckpointProcedure(CheckpointScheduler checkpoints) implements CallProcedure {
    @Override
    public Signature callSignature() {
        return Signature.of("checkpoint", Parameter.SCHEMA_NAME, Parameter.TABLE_NAME);
    }

    @Override
    public void call(Invocation invocation) {
        // Whoever may insert causes checkpoints anyway.
        invocation.checkCanInsert();
        SluiceTransaction transaction = invocation.transaction();
        Snapshot latest = transaction.latest(invocation.session(), transaction.existing(invocation.name()));
        TableErrors.run(invocation.name(), () -> checkpoints.checkpointNow(latest));
    }
}
