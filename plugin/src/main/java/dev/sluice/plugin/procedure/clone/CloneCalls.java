package dev.sluice.plugin.procedure.clone;

import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

import com.google.inject.Inject;
import dev.sluice.optimizeprocedure.origin.CloneMode;
import dev.sluice.plugin.procedure.Arguments;
import dev.sluice.plugin.procedure.AsOf;
import dev.sluice.plugin.procedure.SystemProcedures;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.procedure.Procedure;
import jakarta.annotation.Nullable;
import java.util.Optional;

/** {@code CALL system.clone} and {@code CALL system.clone_schema}. */
public final class CloneCalls {
    private static final Procedure.Argument SOURCE_SCHEMA = new Procedure.Argument("SOURCE_SCHEMA", VARCHAR);
    private static final Procedure.Argument TARGET_SCHEMA = new Procedure.Argument("TARGET_SCHEMA", VARCHAR);
    private static final Procedure.Argument MODE = Arguments.optional("MODE", VARCHAR);
    private static final Procedure.Argument REPLACE = Arguments.optional("REPLACE", BOOLEAN);

    private final Transactions transactions;
    private final ClonePlanner planner;
    private final Clones clones;
    private final SchemaClones schemas;

    @Inject
    CloneCalls(Transactions transactions, ClonePlanner planner, Clones clones, SchemaClones schemas) {
        this.transactions = transactions;
        this.planner = planner;
        this.clones = clones;
        this.schemas = schemas;
    }

    Procedure table() {
        return SystemProcedures.of(
                "clone",
                this,
                "cloneTable",
                SOURCE_SCHEMA,
                new Procedure.Argument("SOURCE_TABLE", VARCHAR),
                TARGET_SCHEMA,
                new Procedure.Argument("TARGET_TABLE", VARCHAR),
                MODE,
                Arguments.VERSION,
                Arguments.TIMESTAMP,
                Arguments.optional("LOCATION", VARCHAR),
                REPLACE);
    }

    Procedure schema() {
        return SystemProcedures.of(
                "clone_schema", this, "cloneSchema", SOURCE_SCHEMA, TARGET_SCHEMA, MODE, Arguments.TIMESTAMP, REPLACE);
    }

    public void cloneTable(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            String sourceSchema,
            String sourceTable,
            String targetSchema,
            String targetTable,
            @Nullable String mode,
            @Nullable Long version,
            @Nullable String timestamp,
            @Nullable String location,
            @Nullable Boolean replace) {
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            CloneRequest request = new CloneRequest(
                    new SchemaTableName(
                            SystemProcedures.required("source_schema", sourceSchema),
                            SystemProcedures.required("source_table", sourceTable)),
                    new SchemaTableName(
                            SystemProcedures.required("target_schema", targetSchema),
                            SystemProcedures.required("target_table", targetTable)),
                    Arguments.mode(mode, CloneMode.DEEP),
                    AsOf.of(session, version, timestamp),
                    Optional.ofNullable(location),
                    Boolean.TRUE.equals(replace));
            SluiceTransaction transaction = transactions.outsideTransaction(session);
            Clones.Run run =
                    clones.start(session, transaction, planner.plan(session, accessControl, transaction, request));
            run.check();
            run.complete();
        }
    }

    public void cloneSchema(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            String sourceSchema,
            String targetSchema,
            @Nullable String mode,
            @Nullable String timestamp,
            @Nullable Boolean replace) {
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            schemas.run(
                    session,
                    accessControl,
                    new SchemaClones.Request(
                            SystemProcedures.required("source_schema", sourceSchema)
                                    .toLowerCase(ENGLISH),
                            SystemProcedures.required("target_schema", targetSchema)
                                    .toLowerCase(ENGLISH),
                            Arguments.mode(mode, CloneMode.DEEP),
                            AsOf.of(session, null, timestamp),
                            Boolean.TRUE.equals(replace)));
        }
    }
}
