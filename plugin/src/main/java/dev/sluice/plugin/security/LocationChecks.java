package dev.sluice.plugin.security;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.metastore.ForeignTable;
import dev.sluice.metastore.Relation;
import dev.sluice.metastore.TableEntry;
import dev.sluice.metastore.ViewEntry;
import dev.sluice.optimizeprocedure.folder.EnclosingTable;
import dev.sluice.optimizeprocedure.folder.FolderContents;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.metastore.Relations;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;
import java.util.List;
import java.util.Optional;

/** Rights go with a table's name, so a location that a user types must not lead to the files behind another name. */
public record LocationChecks(Relations relations, TypeMapping types, CatalogConfig config) {
    /** A table in there could vacuum the outer table's files, or stand in the way of its commits. */
    public static void checkOutsideTables(TableStorage storage) {
        List<String> segments = TableLocation.of(storage).segments();
        if (segments.contains("..") || segments.contains(".")) {
            throw refusal(storage, "has . or .. in its path, which stores read in different ways");
        }
        Optional<String> outer = segments.contains(TableStorage.LOG_DIRECTORY)
                ? Optional.of("")
                : EnclosingTable.of(storage).map(uri -> ", the one at " + uri);
        if (outer.isPresent()) {
            throw refusal(
                    storage,
                    "is inside the folder of a Delta table%s. Choose a folder outside it, or give the table's own to system.register_table"
                            .formatted(outer.get()));
        }
    }

    /** The schema's tables are made below its folder. */
    public static void checkNewSchema(DeltaTable folder) {
        checkOutsideTables(folder.storage());
        try {
            if (!folder.log().exists()) {
                return;
            }
        } catch (TrinoException _) {
            // Whoever makes a schema need not be able to list its folder.
            return;
        }
        throw refusal(folder.storage(), "is the folder of a Delta table. Choose a folder outside it");
    }

    /** For a table that starts without files, and whose vacuum will take any that are there for its own. */
    public void checkNewTable(
            ConnectorSession session, SluiceTransaction transaction, TableStorage storage, FolderContents contents) {
        checkOutsideTables(storage);
        // On a disk, a table without files may still have a folder.
        boolean isUsed = contents.hasFiles()
                || storage.localPath(storage.root())
                        .filter(TableFolder::hasEntries)
                        .isPresent();
        if (isUsed && !overlapping(session, transaction, storage).isEmpty()) {
            throw refusal(storage, "holds files of another table");
        }
    }

    /** For a further name for existing files, which gives the caller every right to them. */
    public void checkNewName(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            SluiceTransaction transaction,
            SchemaTableName name,
            TableStorage storage) {
        if (!config.isRegisterTableChecksOtherNames()) {
            return;
        }
        for (Relation other : overlapping(session, transaction, storage)) {
            if (other.name().equals(name)) {
                // The metastore refuses that in plainer words.
                continue;
            }
            try {
                accessControl.checkCanDropTable(null, other.name());
                accessControl.checkCanInsertIntoTable(null, other.name(), Optional.empty());
                accessControl.checkCanDeleteFromTable(null, other.name(), Optional.empty());
                TableAccess.checkCanReadAll(accessControl, other.name(), columns(session, transaction, other));
            } catch (AccessDeniedException _) {
                // Without the table's name, which the caller may have no right to see.
                throw refusal(storage, "holds files of a table on which you do not have all rights");
            }
        }
    }

    private List<SluiceColumn> columns(ConnectorSession session, SluiceTransaction transaction, Relation relation) {
        if (relation instanceof TableEntry table && new TableFolder(transaction.open(session, table)).hasLog()) {
            return SluiceColumn.visible(transaction.header(session, table).schema(), types);
        }
        return List.of();
    }

    private List<Relation> overlapping(ConnectorSession session, SluiceTransaction transaction, TableStorage storage) {
        TableLocation folder = TableLocation.of(storage);
        return relations.readAll(transaction.metastore()).stream()
                .filter(relation -> {
                    try {
                        Optional<DeltaTable> other =
                                switch (relation) {
                                    case TableEntry table -> Optional.of(transaction.open(session, table));
                                    case ForeignTable table ->
                                        table.location().map(location -> transaction.openFolder(session, location));
                                    case ViewEntry _ -> Optional.empty();
                                };
                        return other.isPresent()
                                && folder.mayOverlap(
                                        TableLocation.of(other.get().storage()));
                    } catch (TrinoException | IllegalArgumentException _) {
                        // What this catalog cannot reach is somewhere else.
                        return false;
                    }
                })
                .toList();
    }

    private static TrinoException refusal(TableStorage storage, String reason) {
        return new TrinoException(PERMISSION_DENIED, "The location %s %s".formatted(storage.root(), reason));
    }
}
