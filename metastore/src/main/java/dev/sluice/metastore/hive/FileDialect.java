package dev.sluice.metastore.hive;

import static io.trino.metastore.Partitions.escapePathName;
import static io.trino.metastore.Partitions.unescapePathName;
import static io.trino.plugin.hive.HiveErrorCode.HIVE_METASTORE_ERROR;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.filesystem.local.LocalFileSystem;
import io.trino.filesystem.local.LocalFileSystemConfig;
import io.trino.metastore.Database;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.Partitions;
import io.trino.metastore.Table;
import io.trino.metastore.TableInfo;
import io.trino.plugin.hive.metastore.file.FileHiveMetastoreConfig;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.ConnectorIdentity;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Trino's file metastore. It keeps a schema in {@code <catalog>/.<schema>.trinoSchema} and a table in
 * {@code <catalog>/<schema>/<table>/.trinoSchema}, and treats those folders as its own to move and delete, although
 * any table's files may be in them.
 */
public final class FileDialect implements Dialect {
    private static final Logger LOG = Logger.get(FileDialect.class);
    private static final String ENTRY_SUFFIX = ".trinoSchema";

    private final Location catalog;
    private final TrinoFileSystem fileSystem;
    private final Optional<Path> localCatalog;

    @Inject
    public FileDialect(
            FileHiveMetastoreConfig config, TrinoFileSystemFactory fileSystems, Optional<LocalFileSystemConfig> local) {
        catalog = Location.of(config.getCatalogDirectory());
        fileSystem = fileSystems.create(ConnectorIdentity.ofUser(config.getMetastoreUser()));
        boolean isLocal =
                catalog.scheme().filter(Set.of("local", "file")::contains).isPresent();
        localCatalog = local.filter(_ -> isLocal)
                .map(disk -> new LocalFileSystem(disk.getLocation())
                        .toFilePath(catalog.appendPath(ENTRY_SUFFIX))
                        .getParent());
    }

    @Override
    public List<String> listSchemas(HiveMetastore client) {
        return localCatalog.map(FileDialect::listLocalSchemas).orElseGet(client::getAllDatabases).stream()
                .map(Partitions::unescapePathName)
                .toList();
    }

    /** The client would walk every data file under the catalog, and finds nothing under a {@code file://} location. */
    private static List<String> listLocalSchemas(Path catalog) {
        try (Stream<Path> files = Files.list(catalog)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.startsWith(".")
                            && name.endsWith(ENTRY_SUFFIX)
                            && name.length() > ENTRY_SUFFIX.length() + 1)
                    .map(name -> name.substring(1, name.length() - ENTRY_SUFFIX.length()))
                    .toList();
        } catch (NoSuchFileException _) {
            return List.of();
        } catch (IOException e) {
            throw new TrinoException(HIVE_METASTORE_ERROR, "Cannot list the schemas in " + catalog, e);
        }
    }

    @Override
    public List<TableInfo> listRelations(HiveMetastore client, String schema) {
        // The client returns the names of the folders, which are escaped.
        return client.getTables(schema).stream()
                .map(table -> new TableInfo(
                        new SchemaTableName(
                                schema, unescapePathName(table.tableName().getTableName())),
                        table.extendedRelationType()))
                .toList();
    }

    @Override
    public void dropSchema(HiveMetastore client, String name, boolean deleteData) {
        // The client deletes the folder of the entries, even when the schema's data is elsewhere.
        boolean dataIsInFolder = client.getDatabase(name)
                .flatMap(Database::getLocation)
                .equals(Optional.of(folder(name).toString()));
        client.dropDatabase(name, deleteData && dataIsInFolder);
        localCatalog.ifPresent(root -> deleteIfEmpty(root.resolve(escapePathName(name))));
    }

    @Override
    public void renameSchema(HiveMetastore client, String from, String to) {
        if (localCatalog.isEmpty()) {
            throw new TrinoException(NOT_SUPPORTED, "The file metastore can rename a schema only on a local disk");
        }
        if (client.getDatabase(to).isEmpty() && Files.exists(localCatalog.get().resolve(escapePathName(to)))) {
            throw new TrinoException(NOT_SUPPORTED, "Cannot rename schema %s: %s exists".formatted(from, folder(to)));
        }
        if (holdsData(folder(from))) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Cannot rename schema %s: the file metastore would move the table files in %s"
                            .formatted(from, folder(from)));
        }
        client.renameDatabase(from, to);
    }

    private boolean holdsData(Location folder) {
        try {
            for (FileIterator files = fileSystem.listFiles(folder); files.hasNext(); ) {
                Location file = files.next().location();
                if (!file.fileName().equals(ENTRY_SUFFIX) && !file.path().contains("/.trinoPermissions/")) {
                    return true;
                }
            }
            return false;
        } catch (IOException e) {
            throw new TrinoException(HIVE_METASTORE_ERROR, "Cannot list " + folder, e);
        }
    }

    @Override
    public void dropRelation(HiveMetastore client, SchemaTableName name, boolean deleteData) {
        // Asked to delete data, the client deletes the folder of the entry instead of the table's location.
        client.dropTable(name.getSchemaName(), name.getTableName(), false);
        localCatalog.ifPresent(root -> deleteIfEmpty(
                root.resolve(escapePathName(name.getSchemaName())).resolve(escapePathName(name.getTableName()))));
    }

    /** Copies the entry, where the client would move its folder. */
    @Override
    public void renameRelation(HiveMetastore client, Table table, SchemaTableName to) {
        renameByCopy(client, table, to);
    }

    private Location folder(String schema) {
        return catalog.appendPath(escapePathName(schema));
    }

    private static void deleteIfEmpty(Path folder) {
        try {
            if (Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
                Files.deleteIfExists(folder);
            }
        } catch (DirectoryNotEmptyException _) {
            LOG.debug("Keeping %s, which holds files", folder);
        } catch (IOException e) {
            LOG.warn(e, "Cannot delete the empty folder %s", folder);
        }
    }
}
