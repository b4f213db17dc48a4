package dev.sluice.metastore.hive;

import static io.trino.plugin.hive.HiveErrorCode.HIVE_FILESYSTEM_ERROR;
import static io.trino.plugin.hive.metastore.MetastoreUtil.buildInitialPrivilegeSet;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;
import static java.util.function.Predicate.not;

import com.google.common.base.Throwables;
import dev.sluice.metastore.DropNotes;
import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.Relation;
import dev.sluice.metastore.SchemaEntry;
import dev.sluice.metastore.TableDescription;
import dev.sluice.metastore.TableEntry;
import io.trino.filesystem.FileMayHaveAlreadyExistedException;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.metastore.Database;
import io.trino.metastore.PrincipalPrivileges;
import io.trino.metastore.SchemaAlreadyExistsException;
import io.trino.metastore.Table;
import io.trino.metastore.TableAlreadyExistsException;
import io.trino.metastore.TableInfo;
import io.trino.metastore.cache.CachingHiveMetastore;
import io.trino.plugin.hive.TrinoViewUtil;
import io.trino.plugin.hive.ViewAlreadyExistsException;
import io.trino.plugin.hive.ViewReaderUtil;
import io.trino.plugin.hive.metastore.MetastoreUtil;
import io.trino.plugin.hive.metastore.glue.GlueCache;
import io.trino.spi.NodeVersion;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.connector.ViewNotFoundException;
import io.trino.spi.security.PrincipalType;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A {@link Metastore} on any of Trino's Hive metastore clients. */
final class HiveBackedMetastore implements Metastore {
    private final CachingHiveMetastore client;
    private final SharedEntries shared;
    private final Dialect dialect;
    private final TrinoFileSystem fileSystem;
    private final NodeVersion version;

    /** Glue's client has its cache built in, so a fresh read drops just what it is about to ask for. */
    private final Optional<GlueCache> distrusted;

    HiveBackedMetastore(
            CachingHiveMetastore client,
            SharedEntries shared,
            Dialect dialect,
            TrinoFileSystem fileSystem,
            NodeVersion version,
            Optional<GlueCache> distrusted) {
        this.client = client;
        this.shared = shared;
        this.dialect = dialect;
        this.fileSystem = fileSystem;
        this.version = version;
        this.distrusted = distrusted;
    }

    @Override
    public List<String> listSchemas() {
        distrusted.ifPresent(GlueCache::invalidateDatabaseNames);
        // Hive has an information_schema of its own, which the engine's hides.
        return dialect.listSchemas(client).stream()
                .filter(name -> !name.equals("information_schema"))
                .toList();
    }

    @Override
    public Optional<SchemaEntry> getSchema(String name) {
        return client.getDatabase(name)
                .map(database -> new SchemaEntry(name, database.getLocation().filter(location -> !location.isEmpty())));
    }

    @Override
    public void createSchema(SchemaEntry schema, String owner, String queryId) {
        try {
            create(() -> client.createDatabase(Database.builder()
                    .setDatabaseName(schema.name())
                    .setLocation(schema.location())
                    .setOwnerName(Optional.of(owner))
                    .setOwnerType(Optional.of(PrincipalType.USER))
                    .setParameters(Map.of(HiveEntries.QUERY_ID, queryId))
                    .build()));
        } catch (SchemaAlreadyExistsException e) {
            Optional<String> creator = client.getDatabase(schema.name())
                    .map(database -> database.getParameters().get(HiveEntries.QUERY_ID));
            if (!creator.equals(Optional.of(queryId))) {
                throw e;
            }
        }
    }

    @Override
    public void dropSchema(String name, boolean deleteData) {
        dialect.dropSchema(client, name, deleteData);
    }

    @Override
    public void renameSchema(String from, String to) {
        dialect.renameSchema(client, from, to);
    }

    @Override
    public boolean isDenial(Throwable failure) {
        return Throwables.getCausalChain(failure).stream().anyMatch(dialect::isDenial);
    }

    @Override
    public List<TableInfo> listRelations(String schema) {
        return listEntries(schema).filter(not(HiveEntries::isDropNote)).toList();
    }

    private Stream<TableInfo> listEntries(String schema) {
        distrusted.ifPresent(cache -> cache.invalidateTables(schema));
        return dialect.listRelations(client, schema).stream();
    }

    @Override
    public Optional<Relation> getRelation(SchemaTableName name) {
        return find(name).map(HiveEntries::toRelation);
    }

    @Override
    public List<Relation> getRelationsInBulk(String schema) {
        return dialect.listEntries(schema).stream().map(HiveEntries::toRelation).toList();
    }

    @Override
    public void storeDescription(TableEntry table, TableDescription description) {
        if (dialect.canStore(description)) {
            changeParameters(table, parameters -> HiveEntries.withDescription(parameters, description));
        }
    }

    @Override
    public Map<String, String> getViewLinks(TableEntry table) {
        SchemaTableName name = table.name();
        return client.getTable(name.getSchemaName(), name.getTableName())
                .map(entry -> ViewLinkParameters.read(entry.getParameters()))
                .orElse(Map.of());
    }

    @Override
    public void changeViewLinks(TableEntry table, UnaryOperator<Map<String, String>> change) {
        changeParameters(table, parameters -> ViewLinkParameters.change(parameters, change));
    }

    private void changeParameters(TableEntry table, UnaryOperator<Map<String, String>> change) {
        shared.exclusively(
                table.name(),
                () -> findAfresh(table.name())
                        .filter(entry -> HiveEntries.toRelation(entry).equals(table)
                                && !change.apply(entry.getParameters()).equals(entry.getParameters()))
                        .ifPresent(entry -> dialect.changeParameters(client, entry, change)));
    }

    @Override
    public void createTable(TableEntry table, String owner, String queryId) {
        create(() -> client.createTable(HiveEntries.table(table, owner, queryId), buildInitialPrivilegeSet(owner)));
    }

    @Override
    public void dropTable(SchemaTableName name, boolean deleteData) {
        Table table = find(name).orElseThrow(() -> new TableNotFoundException(name));
        if (!HiveEntries.isDelta(table)) {
            throw notDelta(name);
        }
        if (!deleteData || !HiveEntries.isManaged(table)) {
            ifUnchanged(table, () -> dialect.dropRelation(client, name, false));
            return;
        }
        Location location = Location.of(HiveEntries.location(table));
        ifUnchanged(table, () -> dialect.dropRelation(client, name, true));
        // A metastore may have no access to the files, or know them only by Spark's placeholder.
        try {
            fileSystem.deleteDirectory(location);
        } catch (IOException e) {
            throw new TrinoException(
                    HIVE_FILESYSTEM_ERROR,
                    "Dropped table %s, but cannot delete its files in %s".formatted(name, location),
                    e);
        }
    }

    @Override
    public void renameTable(SchemaTableName from, SchemaTableName to) {
        Table table = find(from).orElseThrow(() -> new TableNotFoundException(from));
        if (!HiveEntries.isDelta(table) && !ViewReaderUtil.isTrinoView(table)) {
            throw notDelta(from);
        }
        if (findAfresh(to).isPresent()) {
            throw new TableAlreadyExistsException(to);
        }
        ifUnchanged(table, () -> dialect.renameRelation(client, table, to));
    }

    DropNotes dropNotes(String schema) {
        return new Notes(schema);
    }

    private final class Notes implements DropNotes {
        private final String schema;

        Notes(String schema) {
            this.schema = schema;
        }

        @Override
        public Map<SchemaTableName, String> readAll() {
            Map<SchemaTableName, String> texts = new HashMap<>();
            listEntries(schema)
                    .filter(HiveEntries::isDropNote)
                    .map(TableInfo::tableName)
                    .forEach(name -> read(name).ifPresent(text -> texts.put(name, text)));
            return texts;
        }

        private Optional<String> read(SchemaTableName name) {
            return findAfresh(name).flatMap(HiveEntries::dropNoteText);
        }

        @Override
        public void write(UUID key, String text, String owner, String queryId) {
            SchemaTableName name = HiveEntries.dropNoteName(schema, key);
            Table entry = HiveEntries.dropNote(name, text, owner, queryId);
            if (read(name).isPresent()) {
                client.replaceTable(schema, name.getTableName(), entry, buildInitialPrivilegeSet(owner), Map.of());
            } else {
                create(() -> client.createTable(entry, buildInitialPrivilegeSet(owner)));
            }
        }

        @Override
        public void remove(UUID key) {
            SchemaTableName name = HiveEntries.dropNoteName(schema, key);
            if (read(name).isPresent()) {
                dialect.dropRelation(client, name, false);
            }
        }
    }

    @Override
    public void redefineView(TableEntry view, String definition) {
        SchemaTableName name = view.name();
        Table table = find(name).orElseThrow(() -> new TableNotFoundException(name));
        ifUnchanged(
                table,
                () -> client.replaceTable(
                        name.getSchemaName(),
                        name.getTableName(),
                        Table.builder(table)
                                .setParameters(HiveEntries.withView(table.getParameters(), definition))
                                .build(),
                        table.getOwner()
                                .map(MetastoreUtil::buildInitialPrivilegeSet)
                                .orElse(PrincipalPrivileges.NO_PRIVILEGES),
                        Map.of()));
    }

    @Override
    public Optional<ConnectorViewDefinition> getView(SchemaTableName name) {
        return find(name)
                .flatMap(view -> TrinoViewUtil.getView(
                        view.getViewOriginalText(), view.getTableType(), view.getParameters(), view.getOwner()));
    }

    @Override
    public void createView(
            SchemaTableName name, ConnectorViewDefinition view, boolean replace, String owner, String queryId) {
        Table entry = HiveEntries.view(name, view, owner, queryId, version);
        if (replace && isView(name)) {
            client.replaceTable(
                    name.getSchemaName(), name.getTableName(), entry, buildInitialPrivilegeSet(owner), Map.of());
            return;
        }
        try {
            create(() -> client.createTable(entry, buildInitialPrivilegeSet(owner)));
        } catch (TableAlreadyExistsException _) {
            throw new ViewAlreadyExistsException(name);
        }
    }

    @Override
    public void dropView(SchemaTableName name) {
        if (!isView(name)) {
            throw new ViewNotFoundException(name);
        }
        dialect.dropRelation(client, name, false);
    }

    /**
     * A file metastore on S3 cannot tell whether a repeated request met its own entry. Asking again settles it, since
     * each client takes an entry with this query's id for its own earlier attempt.
     */
    private static void create(Runnable creation) {
        try {
            creation.run();
        } catch (TrinoException e) {
            if (!(e.getCause() instanceof FileMayHaveAlreadyExistedException)) {
                throw e;
            }
            creation.run();
        }
    }

    private boolean isView(SchemaTableName name) {
        return findAfresh(name).filter(ViewReaderUtil::isTrinoView).isPresent();
    }

    /** A cached entry may be of a table that has since been renamed, and whose files are still in use. */
    private void ifUnchanged(Table seen, Runnable change) {
        SchemaTableName name = seen.getSchemaTableName();
        shared.exclusively(name, () -> {
            if (!HiveEntries.isSame(seen, findAfresh(name).orElseThrow(() -> new TableNotFoundException(name)))) {
                throw new TrinoException(
                        StandardErrorCode.TRANSACTION_CONFLICT,
                        "The name %s now stands for another table than the one that this statement read"
                                .formatted(name));
            }
            change.run();
        });
    }

    private Optional<Table> findAfresh(SchemaTableName name) {
        shared.forget(name);
        client.invalidateTable(name.getSchemaName(), name.getTableName());
        return find(name);
    }

    private Optional<Table> find(SchemaTableName name) {
        distrusted.ifPresent(cache -> cache.invalidateTable(name.getSchemaName(), name.getTableName(), false));
        return client.getTable(name.getSchemaName(), name.getTableName());
    }

    private static TrinoException notDelta(SchemaTableName name) {
        return new TrinoException(UNSUPPORTED_TABLE_TYPE, name + " is not a Delta Lake table");
    }
}
