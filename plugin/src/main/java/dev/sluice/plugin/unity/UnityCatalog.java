package dev.sluice.plugin.unity;

import com.google.common.base.Suppliers;
import com.google.inject.Inject;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.SchemaEntry;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.unity.api.UnityException;
import dev.sluice.plugin.unity.api.UnityTable;
import dev.sluice.plugin.unity.credentials.VendedCredentials;
import io.trino.filesystem.Location;
import io.trino.metastore.TableAlreadyExistsException;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Tables that Unity Catalog names. It chooses the folders of managed tables, decides their commits and vends credentials. */
record UnityCatalog(UnityMetastores names, UnityTables tables, Directory directory, VendedCredentials credentials)
        implements TableCatalog {
    @Inject
    UnityCatalog {}

    @Override
    public DeltaTable open(ConnectorSession session, TableEntry table) {
        return tables.open(session, table.location(), table.registration(), Optional.empty());
    }

    @Override
    public DeltaTable openToLoad(ConnectorSession session, Metastore metastore, TableEntry table) {
        table.registration().ifPresent(registration -> credentials.checkCanRead(table.location(), registration));
        return tables.open(
                session,
                table.location(),
                table.registration(),
                table.registration().flatMap(((UnityMetastore) metastore)::takeState));
    }

    @Override
    public DeltaTable openFolder(ConnectorSession session, String location) {
        return tables.open(session, location, Optional.empty(), Optional.empty());
    }

    /** The catalog finds no table by its folder, so the first call lists them all. */
    @Override
    public Function<Location, DeltaTable> tablesByFolder(ConnectorSession session) {
        Supplier<Map<TableLocation, TableEntry>> named = Suppliers.memoize(() -> listByFolder(session));
        return root -> {
            DeltaTable folder = openFolder(session, root.toString());
            TableEntry table = named.get().get(TableLocation.of(folder.storage()));
            return table == null ? folder : open(session, table);
        };
    }

    private Map<TableLocation, TableEntry> listByFolder(ConnectorSession session) {
        Map<TableLocation, TableEntry> found = new HashMap<>();
        directory.listSchemas().stream()
                .flatMap(schema -> visibleTables(schema).stream())
                .filter(table -> table.kind() == UnityTable.Kind.DELTA)
                .map(UnityTables::entry)
                .forEach(table -> folderOf(session, table).ifPresent(folder -> found.putIfAbsent(folder, table)));
        return found;
    }

    private List<UnityTable> visibleTables(String schema) {
        try {
            return directory.listTables(schema, false);
        } catch (UnityException e) {
            if (e.isDenial()) {
                return List.of();
            }
            throw e;
        }
    }

    private Optional<TableLocation> folderOf(ConnectorSession session, TableEntry table) {
        try {
            return Optional.of(TableLocation.of(open(session, table).storage()));
        } catch (TrinoException _) {
            // A location that is not valid here is not one that a job asks for.
            return Optional.empty();
        }
    }

    @Override
    public TableEntry reserve(ConnectorSession session, SchemaEntry schema, SchemaTableName name) {
        try {
            return directory
                    .inSchema(schema.name(), spelled -> Optional.of(tables.reserve(spelled, name)))
                    .orElseThrow(() -> new SchemaNotFoundException(schema.name()));
        } catch (UnityException e) {
            throw e.isNameTaken() ? new TableAlreadyExistsException(name) : e;
        }
    }

    /** The catalog tells nobody of them, and deletes them itself. */
    @Override
    public List<TableEntry> earlierReservations(ConnectorSession session, TableEntry reserved) {
        return List.of();
    }

    @Override
    public boolean isPrivate(TableEntry table) {
        return table.managed();
    }
}
