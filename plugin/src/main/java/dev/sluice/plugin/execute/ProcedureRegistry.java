package dev.sluice.plugin.execute;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.reflect.TypeToken;
import com.google.inject.Inject;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.procedure.Procedure;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** All procedures of the catalog: in the forms that Trino takes, and by what Trino calls them with. */
public final class ProcedureRegistry {
    private final Set<CallProcedure> calls;
    private final Map<String, TableProcedure<?>> byName;
    private final Map<Class<?>, TableProcedure<?>> byPlan;
    private final Transactions transactions;

    @Inject
    ProcedureRegistry(Set<CallProcedure> calls, Set<TableProcedure<?>> tableProcedures, Transactions transactions) {
        this.calls = calls;
        this.byName = Maps.uniqueIndex(
                tableProcedures, procedure -> procedure.signature().upperCaseName());
        this.byPlan = Maps.uniqueIndex(tableProcedures, ProcedureRegistry::planClass);
        this.transactions = transactions;
    }

    private static Class<?> planClass(TableProcedure<?> procedure) {
        return TypeToken.of(procedure.getClass())
                .resolveType(TableProcedure.class.getTypeParameters()[0])
                .getRawType();
    }

    public Set<Procedure> calls() {
        return calls.stream().map(this::declare).collect(toImmutableSet());
    }

    /** Trino wants a method with one parameter of the right class for each argument. */
    private Procedure declare(CallProcedure procedure) {
        Signature signature = procedure.callSignature();
        MethodType fixed = MethodType.methodType(void.class, ConnectorSession.class, ConnectorAccessControl.class);
        try {
            MethodHandle call = MethodHandles.lookup()
                    .bind(
                            this,
                            "call",
                            fixed.insertParameterTypes(0, CallProcedure.class).appendParameterTypes(Object[].class))
                    .bindTo(procedure)
                    .asCollector(Object[].class, signature.parameters().size())
                    .asType(fixed.appendParameterTypes(Lists.transform(signature.parameters(), Parameter::javaType)));
            return new Procedure(Signature.SCHEMA, signature.name(), signature.forCall(), call);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    void call(
            CallProcedure procedure, ConnectorSession session, ConnectorAccessControl accessControl, Object[] values) {
        List<Parameter<?>> parameters = procedure.callSignature().parameters();
        Map<String, Object> arguments = IntStream.range(0, values.length)
                .filter(index -> values[index] != null)
                .boxed()
                .collect(toImmutableMap(index -> parameters.get(index).name(), index -> values[index]));
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            procedure.call(new Invocation(
                    session, accessControl, transactions.outsideTransaction(session), arguments, Optional.empty()));
        }
    }

    public Set<TableProcedureMetadata> tableProcedures() {
        return byName.values().stream()
                .map(procedure -> new TableProcedureMetadata(
                        procedure.signature().upperCaseName(),
                        procedure instanceof CoordinatorProcedure
                                ? TableProcedureExecutionMode.coordinatorOnly()
                                : TableProcedureExecutionMode.distributedWithFilteringAndRepartitioning(),
                        procedure.signature().forExecute()))
                .collect(toImmutableSet());
    }

    public TableProcedure<?> named(String name) {
        return requireNonNull(byName.get(name), name);
    }

    @SuppressWarnings("unchecked") // It was found by the plan's class.
    public <P extends ConnectorTableExecuteHandle> CoordinatorProcedure<P> onCoordinator(P plan) {
        return (CoordinatorProcedure<P>) byPlan.get(plan.getClass());
    }

    @SuppressWarnings("unchecked") // Likewise, and Trino gives back the state that the same procedure returned.
    public <P extends ConnectorTableExecuteHandle> DistributedProcedure<P, Object> onWorkers(P plan) {
        return (DistributedProcedure<P, Object>) byPlan.get(plan.getClass());
    }
}
