package dev.sluice.plugin.ddl;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.sluice.log.error.Failures;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.metastore.SchemaEntry;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.dropped.DropMark;
import dev.sluice.optimizeprocedure.folder.FolderContents;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.commit.Leftovers;
import dev.sluice.plugin.config.Store;
import dev.sluice.plugin.security.LocationChecks;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.nio.file.Files;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the locations that users type, and refuses a folder that a new table must not have. */
public record TableLocations(TableCatalog catalog, LocationChecks checks, Leftovers leftovers) {
    private static final Pattern SCHEME = Pattern.compile("^\\p{Alnum}+:/");
    private static final String EXAMPLES =
            ". Write it as 's3://bucket/folder', 'gs://bucket/folder', 'abfss://container@account.dfs.core.windows.net/folder', 'hdfs://host/folder' or, with %s, 'file:///folder'"
                    .formatted(Store.LOCAL.switchOn());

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
            new DropMark(new TableFolder(folder)).checkAbsent();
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
}
