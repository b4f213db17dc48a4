package dev.sluice.plugin.execute;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.TableProcedureMetadata;
import java.util.Map;
import java.util.Set;

/** The table procedures by name. */
public final class ProcedureRegistry {
    private final Map<String, TableProcedure> procedures;

    @Inject
    ProcedureRegistry(Set<TableProcedure> procedures) {
        this.procedures =
                Maps.uniqueIndex(procedures, procedure -> procedure.signature().getName());
    }

    public Set<TableProcedureMetadata> signatures() {
        return procedures.values().stream().map(TableProcedure::signature).collect(toImmutableSet());
    }

    public TableProcedure named(String name) {
        return requireNonNull(procedures.get(name), name);
    }

    public CoordinatorProcedure onCoordinator(ConnectorTableExecuteHandle execution) {
        return (CoordinatorProcedure) named(((Execution) execution).procedure());
    }

    public DistributedProcedure onWorkers(ConnectorTableExecuteHandle execution) {
        return (DistributedProcedure) named(((Execution) execution).procedure());
    }
}
