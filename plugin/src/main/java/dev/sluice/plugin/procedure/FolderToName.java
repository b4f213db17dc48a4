package dev.sluice.plugin.procedure;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

import dev.sluice.log.table.DeltaTable;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.ddl.Schemas;
import dev.sluice.plugin.ddl.TableLocations;
import dev.sluice.plugin.ddl.TableProperties;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import java.util.Map;

/** A folder that a caller has typed, and the entry that would make it an external table. */
public record FolderToName(DeltaTable folder, TableEntry entry) {
    /** Checks the catalog's switch, the caller's right to create the table, and its schema. */
    public static FolderToName of(
            String procedure, Invocation invocation, Parameter<String> typed, CatalogConfig config) {
        if (!config.isRegisterTableEnabled()) {
            throw new TrinoException(
                    PERMISSION_DENIED,
                    procedure
                            + " is disabled. Set delta.register-table-procedure.enabled=true in the catalog to allow it");
        }
        SchemaTableName name = invocation.name();
        String location = invocation.require(typed);
        invocation.accessControl().checkCanCreateTable(null, name, Map.of(TableProperties.LOCATION, location));
        Schemas.get(invocation.transaction(), name.getSchemaName());
        DeltaTable folder = TableLocations.openTyped(
                invocation.session(), invocation.transaction(), location, INVALID_PROCEDURE_ARGUMENT);
        return new FolderToName(folder, new TableEntry(name, folder.root().toString(), false));
    }
}
