package dev.sluice.plugin.unity;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.base.Suppliers;
import com.google.inject.Inject;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.SchemaEntry;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.unity.api.ManagedFolder;
import dev.sluice.plugin.unity.api.UnityException;
import dev.sluice.plugin.unity.api.UnityTable;
import dev.sluice.plugin.unity.credentials.VendedCredentials;
import io.trino.filesystem.Location;
import io.trino.metastore.TableAlreadyExistsException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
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
        table.registration()
                .ifPresent(
                        registration -> credentials.checkCanRead(table.location(), registration, session.getStart()));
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

    /** Only a managed table needs its name. The catalog finds none by its id, so the first such folder costs a listing of all. */
    @Override
    public Function<Location, DeltaTable> tablesByFolder(ConnectorSession session) {
        Supplier<Map<String, TableEntry>> byId = Suppliers.memoize(() -> directory.listSchemas().stream()
                .flatMap(schema -> visibleTables(schema).stream())
                .filter(UnityTable::ownsCommits)
                .collect(toImmutableMap(UnityTable::id, UnityTables::entry, (first, _) -> first)));
        return root -> {
            DeltaTable folder = openFolder(session, root.toString());
            return ManagedFolder.around(folder.root().toString())
                    .filter(managed -> managed.root().equals(folder.root().toString()))
                    .map(managed -> byId.get().get(managed.tableId()))
                    .map(table -> open(session, table))
                    .filter(named -> TableLocation.of(named.storage()).equals(TableLocation.of(folder.storage())))
                    .orElse(folder);
        };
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
