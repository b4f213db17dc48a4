package dev.sluice.plugin.procedure.feature;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import dev.sluice.log.definition.FeatureRemoval;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.execute.CoordinatorProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.procedure.vacuum.Vacuums;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import java.util.Map;

/** {@code ALTER TABLE EXECUTE drop_feature}. */
public record DropFeature(Downgrades downgrades) implements CoordinatorProcedure<DropFeature.Plan> {
    private static final Parameter<String> NAME = Parameter.text("name", "The table feature, such as deletionVectors");
    private static final Parameter<Boolean> TRUNCATE_HISTORY = Parameter.flag(
            "truncate_history", "Deletes the versions that checkpointProtection protects, so that it can be dropped");

    public record Plan(TableEntry table, TableFeature feature, boolean truncateHistory)
            implements ConnectorTableExecuteHandle {}

    @Override
    public Signature signature() {
        return Signature.of("drop_feature", NAME, TRUNCATE_HISTORY);
    }

    @Override
    public Plan prepare(Invocation invocation) {
        invocation.accessControl().checkCanSetTableProperties(null, invocation.name(), Map.of());
        invocation.checkCanInsert();
        TableFeature feature =
                FeatureRemoval.named(invocation.require(NAME).strip()).feature();
        if (invocation.isSet(TRUNCATE_HISTORY)) {
            Vacuums.checkCanVacuum(invocation.accessControl(), invocation.name());
            if (feature != TableFeature.CHECKPOINT_PROTECTION) {
                throw new TrinoException(
                        INVALID_PROCEDURE_ARGUMENT,
                        "truncate_history is only for checkpointProtection. %s is dropped without losing any version"
                                .formatted(feature.protocolName()));
            }
        }
        return new Plan(invocation.table(), feature, invocation.isSet(TRUNCATE_HISTORY));
    }

    @Override
    public Map<String, Long> execute(ConnectorSession session, SluiceTransaction transaction, Plan plan) {
        Snapshot read = transaction.latest(session, plan.table());
        return TableErrors.naming(
                plan.table().name(),
                () -> downgrades.run(
                        session,
                        plan.table().name(),
                        read,
                        new FeatureRemoval(plan.feature()),
                        plan.truncateHistory()));
    }
}
