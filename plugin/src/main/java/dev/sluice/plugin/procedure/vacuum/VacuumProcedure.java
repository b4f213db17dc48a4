package dev.sluice.plugin.procedure.vacuum;

import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.CoordinatorProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.connector.ConnectorSession;
import java.util.Map;

/** {@code CALL system.vacuum} and {@code ALTER TABLE EXECUTE vacuum}. */
record VacuumProcedure(Vacuums vacuums) implements CoordinatorProcedure<VacuumRequest>, CallProcedure {
    private static final Parameter<Boolean> DRY_RUN =
            Parameter.flag("dry_run", "Count the files without deleting them");

    @Override
    public Signature callSignature() {
        return Signature.of(
                "vacuum", Parameter.SCHEMA_NAME, Parameter.TABLE_NAME, VacuumRequest.RETENTION, VacuumRequest.MODE);
    }

    @Override
    public void call(Invocation invocation) {
        execute(invocation.session(), invocation.transaction(), prepare(invocation));
    }

    @Override
    public Signature signature() {
        return Signature.of("vacuum", VacuumRequest.RETENTION, VacuumRequest.MODE, DRY_RUN);
    }

    @Override
    public VacuumRequest prepare(Invocation invocation) {
        return VacuumRequest.of(invocation, invocation.isSet(DRY_RUN));
    }

    @Override
    public Map<String, Long> execute(ConnectorSession session, SluiceTransaction transaction, VacuumRequest request) {
        return vacuums.run(session, transaction, request);
    }
}
