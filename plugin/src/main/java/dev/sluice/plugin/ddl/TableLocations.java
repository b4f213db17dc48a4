package dev.sluice.plugin.ddl;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import com.google.inject.Inject;
import dev.sluice.log.error.Failures;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.metastore.SchemaEntry;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.folder.FolderContents;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.commit.Leftovers;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.config.Store;
import dev.sluice.plugin.security.LocationChecks;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.filesystem.Location;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the locations that users type, and refuses a folder that a new table must not have. */
public final class TableLocations {
    private static final Pattern SCHEME = Pattern.compile("^\\p{Alnum}+:/");
    private static final String EXAMPLES =
            ". Write it as 's3://bucket/folder', 'gs://bucket/folder', 'abfss://container@account.dfs.core.windows.net/folder', 'hdfs://host/folder' or, with %s, 'file:///folder'"
                    .formatted(Store.LOCAL.switchOn());

    private final TableCatalog catalog;
    private final LocationChecks checks;
    private final Leftovers leftovers;

    @Inject
    TableLocations(TableCatalog catalog, LocationChecks checks, Leftovers leftovers, CatalogConfig config) {
        this.unique = config.isUniqueTableLocation();
        this.catalog = catalog;
        this.checks = checks;
        this.leftovers = leftovers;
    }

    /** A location that a user typed, once it is known that the catalog has a file system for it. */
    public static DeltaTable openTyped(
            ConnectorSession session, SluiceTransaction transaction, String typed, StandardErrorCode invalid) {
        String location = SCHEME.matcher(CharMatcher.whitespace().trimLeadingFrom(typed))
                .replaceFirst(scheme -> Ascii.toLowerCase(scheme.group()));
        String trimmed = CharMatcher.whitespace().trimTrailingFrom(location);
        DeltaTable folder = reach(trimmed, () -> transaction.openFolder(session, trimmed), invalid);
        if (trimmed.equals(location) || folder.root().path().isEmpty()) {
            return folder;
        }
        // A space at the end is a slip, unless there is a folder of that very name.
        DeltaTable literal = reach(location, () -> transaction.openFolder(session, location), invalid);
        return FolderContents.of(literal.storage(), Set.of()).hasFiles() ? literal : folder;
    }

    private static DeltaTable reach(String location, Supplier<DeltaTable> open, StandardErrorCode invalid) {
        try {
            DeltaTable folder = open.get();
            folder.storage().fileSystem().newInputFile(folder.storage().logDirectory());
            return folder;
        } catch (IllegalArgumentException | TrinoException e) {
            boolean isWellFormed = Stream.of(Store.values())
                    .flatMap(store ->
                            store.schemes().stream().map(scheme -> scheme + (store == Store.LOCAL ? ":///" : "://")))
                    .anyMatch(location::startsWith);
            throw new TrinoException(
                    invalid,
                    "The location '%s' is not valid in this catalog: %s%s"
                            .formatted(location, Failures.reason(e), isWellFormed ? "" : EXAMPLES),
                    e);
        }
    }

    TableEntry forNewTable(
            ConnectorSession session, SluiceTransaction transaction, SchemaTableName name, Optional<String> location) {
        SchemaEntry schema = Schemas.get(transaction, name.getSchemaName());
        if (location.isEmpty()) {
            TableEntry table = catalog.reserve(session, schema, name);
            DeltaTable folder = reach(table.location(), () -> transaction.open(session, table), INVALID_TABLE_PROPERTY);
            if (!catalog.isPrivate(table)) {
                checkVacant(folder);
            }
            return table;
        }
        DeltaTable folder = openTyped(session, transaction, location.get(), INVALID_TABLE_PROPERTY);
        checkNoLog(folder);
        FolderContents contents = contents(folder.storage());
        // First, so that no file of another table is named to the caller.
        checks.checkNewTable(session, transaction, folder.storage(), contents);
        checkNoForeignFile(folder.storage(), contents);
        return new TableEntry(name, folder.root().toString(), false);
    }

    /** Refuses a folder with a table, or with files that a new table's vacuum or drop would delete. */
    public void checkVacant(DeltaTable folder) {
        checkNoLog(folder);
        checkNoForeignFile(folder.storage(), contents(folder.storage()));
    }

    private FolderContents contents(TableStorage storage) {
        return FolderContents.of(storage, leftovers.recentAt(storage));
    }

    private static void checkNoLog(DeltaTable folder) {
        if (folder.storage()
                .localPath(folder.root())
                .filter(Files::isRegularFile)
                .isPresent()) {
            throw new TrinoException(
                    StandardErrorCode.ALREADY_EXISTS, "%s is a file, not a folder".formatted(folder.root()));
        }
        if (folder.log().exists()) {
            throw new TrinoException(
                    StandardErrorCode.ALREADY_EXISTS,
                    "%s already holds a Delta table. Use system.register_table to give it a name"
                            .formatted(folder.root()));
        }
    }

    private static void checkNoForeignFile(TableStorage storage, FolderContents contents) {
        if (contents.foreignFile().isPresent()) {
            throw new TrinoException(
                    StandardErrorCode.ALREADY_EXISTS,
                    ("The folder %s is not empty: it holds %s. A table owns its folder, and deletes the files there that it does not know. "
                                    + "Choose an empty folder, or make a table of existing Parquet files with system.convert_to_delta")
                            .formatted(storage.root(), contents.foreignFile().get()));
        }
    }

    // OLD WAY: from here to the end, with the constructor's config
    private static final Escaper FOLDER_NAME = new PercentEscaper("-_", false);
    private static final int MAX_FOLDER_NAME = 160;
    private final boolean unique;

    public static TableStorage validate(
            ConnectorSession session, SluiceTransaction transaction, String typed, StandardErrorCode invalid) {
        return openTyped(session, transaction, typed, invalid).storage();
    }

    public void checkVacant(TableStorage storage) {
        checkVacant(new dev.sluice.optimizeprocedure.folder.TableFolder(storage).table());
    }

    /** The folders that may have been chosen for a managed table of the same name before. */
    public List<Location> earlierLocations(TableStorage chosen, SchemaTableName name) {
        if (!unique) {
            return List.of(chosen.root());
        }
        Pattern folderName = Pattern.compile("(?:.*/)?(" + Pattern.quote(uniquePrefix(name)) + "[0-9a-f]{32})/?");
        Location parent = chosen.root().parentDirectory();
        try {
            return chosen.fileSystem().listDirectories(parent).stream()
                    .map(folder -> folderName.matcher(folder.path()))
                    .filter(Matcher::matches)
                    .map(folder -> chosen.root().sibling(folder.group(1)))
                    .toList();
        } catch (IOException e) {
            throw new TrinoException(
                    SLUICE_FILESYSTEM_ERROR, "Cannot list %s: %s".formatted(parent, Failures.reason(e)), e);
        }
    }

    private static String uniquePrefix(SchemaTableName name) {
        return Ascii.truncate(FOLDER_NAME.escape(name.getTableName()), MAX_FOLDER_NAME, "") + "-";
    }

    public String managedLocation(SchemaEntry schema, SchemaTableName name) {
        String parent = schema.location()
                .orElseThrow(() -> new TrinoException(
                        INVALID_TABLE_PROPERTY,
                        "The schema %s has no location, so the table needs one".formatted(schema.name())));
        String folder = unique
                ? uniquePrefix(name) + UUID.randomUUID().toString().replace("-", "")
                : FOLDER_NAME.escape(name.getTableName());
        return CharMatcher.is('/').trimTrailingFrom(parent) + "/" + folder;
    }
}
