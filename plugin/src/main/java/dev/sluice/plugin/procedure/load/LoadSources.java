package dev.sluice.plugin.procedure.load;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

import dev.sluice.log.storage.TableLocation;
import dev.sluice.optimizeprocedure.convert.ParquetFolder;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.config.ProcedureConfig;
import dev.sluice.plugin.ddl.TableLocations;
import dev.sluice.plugin.ddl.TableProperties;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.security.LocationChecks;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Map;

/** Which folders a caller may load from. Trino grants rights on tables only, and the catalog's credentials reach far more. */
record LoadSources(ProcedureConfig load, CatalogConfig catalog, LocationChecks locations) {
    ParquetFolder open(Invocation invocation, String location) {
        List<String> allowedLocations = load.getLoadLocations();
        if (allowedLocations.isEmpty()) {
            if (!catalog.isRegisterTableEnabled()) {
                throw new TrinoException(
                        PERMISSION_DENIED,
                        "copy_into is disabled. List the folders to load from in the catalog's delta.copy-into.allowed-locations");
            }
            // With this right the caller could read the same files through convert_to_delta.
            invocation
                    .accessControl()
                    .checkCanCreateTable(null, invocation.name(), Map.of(TableProperties.LOCATION, location));
        }
        ParquetFolder folder = folder(invocation, location, INVALID_PROCEDURE_ARGUMENT);
        if (allowedLocations.isEmpty()) {
            locations.checkNewName(
                    invocation.session(),
                    invocation.accessControl(),
                    invocation.transaction(),
                    invocation.name(),
                    folder.storage());
        }
        folder.checkOutsideTables(allowedLocations.isEmpty() ? folder.location() : allowedRoot(invocation, folder));
        return folder;
    }

    private TableLocation allowedRoot(Invocation invocation, ParquetFolder folder) {
        return load.getLoadLocations().stream()
                .map(allowed -> folder(invocation, allowed, StandardErrorCode.CONFIGURATION_INVALID)
                        .location())
                .filter(allowed -> allowed.contains(folder.location()))
                .findFirst()
                .orElseThrow(() -> new TrinoException(
                        PERMISSION_DENIED,
                        "%s is not in the catalog's delta.copy-into.allowed-locations"
                                .formatted(folder.storage().root())));
    }

    private static ParquetFolder folder(Invocation invocation, String location, StandardErrorCode invalid) {
        return new ParquetFolder(
                TableLocations.openTyped(invocation.session(), invocation.transaction(), location, invalid)
                        .storage());
    }
}
