package dev.sluice.plugin.procedure.constraint;

import com.google.common.collect.Maps;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.text.Nearest;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.commit.TableTransactions;
import dev.sluice.plugin.execute.CoordinatorProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** {@code ALTER TABLE EXECUTE drop_constraint}. */
public record DropConstraint(TableTransactions commits) implements CoordinatorProcedure<DropConstraint.Plan> {
    public record Plan(TableEntry table, long readVersion, String name, Set<String> keys)
            implements ConnectorTableExecuteHandle {}

    @Override
    public Signature signature() {
        return Signature.of("drop_constraint", NamedConstraint.NAME);
    }

    @Override
    public Plan prepare(Invocation invocation) {
        NamedConstraint constraint = NamedConstraint.of(invocation, OperationKind.DROP_CONSTRAINT);
        if (constraint.keys().isEmpty()) {
            throw new TrinoException(
                    StandardErrorCode.NOT_FOUND,
                    "Table %s has no constraint %s%s"
                            .formatted(
                                    invocation.name(),
                                    constraint.name(),
                                    Nearest.offer(constraint.name(), constraint.all())));
        }
        return new Plan(invocation.table(), invocation.snapshot().version(), constraint.name(), constraint.keys());
    }

    @Override
    public Map<String, Long> execute(ConnectorSession session, SluiceTransaction transaction, Plan plan) {
        Snapshot read = transaction.at(session, plan.table(), plan.readVersion());
        Metadata metadata = read.header().metadata();
        Map<String, String> dropped = Maps.filterKeys(metadata.configuration(), plan.keys()::contains);
        Metadata without =
                metadata.withConfiguration(Maps.filterKeys(metadata.configuration(), key -> !dropped.containsKey(key)));
        Operation operation = new Operation(OperationKind.DROP_CONSTRAINT)
                .withParameter("name", plan.name())
                .withParameter("expr", String.join(" AND ", dropped.values()))
                .withParameter("existed", "true");
        commits.begin(session, plan.table().name(), read).commit(StagedOperation.of(operation, List.of(without)));
        return Map.of();
    }
}
