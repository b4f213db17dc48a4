package dev.sluice.plugin;

import com.google.inject.Inject;
import dev.sluice.plugin.execute.FunctionSources;
import dev.sluice.plugin.execute.ProcedureRegistry;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.function.table.ConnectorTableFunction;
import java.util.Optional;
import java.util.Set;

/** What the connector's modules offer to the engine beside tables. */
record Extensions(
        ProcedureRegistry procedures,
        Set<SessionPropertiesProvider> sessionProperties,
        Set<SystemTable> systemTables,
        Set<ConnectorTableFunction> tableFunctions,
        FunctionSources functions,
        Optional<ConnectorNodePartitioningProvider> partitioning,
        Optional<ConnectorAccessControl> accessControl) {
    @Inject
    Extensions {}
}
