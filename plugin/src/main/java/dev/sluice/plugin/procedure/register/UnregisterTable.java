package dev.sluice.plugin.procedure.register;

import static dev.sluice.plugin.execute.Parameter.SCHEMA_NAME;
import static dev.sluice.plugin.execute.Parameter.TABLE_NAME;

import dev.sluice.plugin.ddl.TableRemoval;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Signature;
import io.trino.spi.connector.SchemaTableName;

/** {@code CALL system.unregister_table}: removes a name and keeps the files. */
record UnregisterTable(TableRemoval removal) implements CallProcedure {

    @Override
    public Signature callSignature() {
        return Signature.of("unregister_table", SCHEMA_NAME, TABLE_NAME);
    }

    @Override
    public void call(Invocation invocation) {
        SchemaTableName name = invocation.name();
        invocation.accessControl().checkCanDropTable(null, name);
        removal.unregister(
                invocation.session(),
                invocation.transaction(),
                invocation.transaction().existing(name));
    }
}
