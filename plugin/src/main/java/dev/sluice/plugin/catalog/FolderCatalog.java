package dev.sluice.plugin.catalog;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import dev.sluice.log.error.Failures;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.StoreGuard;
import dev.sluice.metastore.MetastoreFactory;
import dev.sluice.metastore.SchemaEntry;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.dropped.FolderRecords;
import dev.sluice.plugin.config.CatalogConfig;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A metastore that knows only each table's folder. The log is what lies there, and the catalog file has the credentials. */
public record FolderCatalog(MetastoreFactory metastores, Storage storage, StoreGuard guard, CatalogConfig config)
        implements TableCatalog {
    private static final Escaper FOLDER_NAME = new PercentEscaper("-_", false);
    private static final int MAX_FOLDER_NAME = 160;

    @Override
    public MetastoreFactory names() {
        return metastores;
    }

    @Override
    public DeltaTable open(ConnectorSession session, TableEntry table) {
        return openFolder(session, table.location());
    }

    @Override
    public DeltaTable openFolder(ConnectorSession session, String location) {
        return DeltaTable.inFolder(storage.open(session, location), guard);
    }

    @Override
    public TableEntry reserve(ConnectorSession session, SchemaEntry schema, SchemaTableName name) {
        String parent = schema.location()
                .orElseThrow(() -> new TrinoException(
                        INVALID_TABLE_PROPERTY,
                        "The schema %s has no location, so the table needs one".formatted(schema.name())));
        String start = CharMatcher.is('/').trimTrailingFrom(parent) + "/";
        if (config.isUniqueTableLocation()) {
            return managed(
                    session,
                    name,
                    start + uniquePrefix(name) + UUID.randomUUID().toString().replace("-", ""));
        }
        // A dropped table keeps its folder. No table's own has a dot, which is escaped.
        FolderRecords dropped = new FolderRecords(storage.open(session, parent));
        String plain = start + FOLDER_NAME.escape(name.getTableName());
        TableEntry table = managed(session, name, plain);
        for (int number = 2; dropped.has(table.location()); number++) {
            table = managed(session, name, plain + "." + number);
        }
        return table;
    }

    private TableEntry managed(ConnectorSession session, SchemaTableName name, String location) {
        return new TableEntry(name, storage.open(session, location).root().toString(), true);
    }

    @Override
    public boolean keepsDroppedTables() {
        return true;
    }

    @Override
    public List<TableEntry> earlierReservations(ConnectorSession session, TableEntry reserved) {
        if (!config.isUniqueTableLocation()) {
            return List.of(reserved);
        }
        TableStorage chosen = open(session, reserved).storage();
        Pattern folderName =
                Pattern.compile("(?:.*/)?(" + Pattern.quote(uniquePrefix(reserved.name())) + "[0-9a-f]{32})/?");
        Location parent = chosen.root().parentDirectory();
        return Failures.ask(
                "list",
                parent,
                () -> chosen.fileSystem().listDirectories(parent).stream()
                        .map(folder -> folderName.matcher(folder.path()))
                        .filter(Matcher::matches)
                        .map(folder -> chosen.root().sibling(folder.group(1)))
                        .map(folder -> new TableEntry(reserved.name(), folder.toString(), true))
                        .toList());
    }

    @Override
    public boolean isPrivate(TableEntry table) {
        return table.managed() && config.isUniqueTableLocation();
    }

    private static String uniquePrefix(SchemaTableName name) {
        return Ascii.truncate(FOLDER_NAME.escape(name.getTableName()), MAX_FOLDER_NAME, "") + "-";
    }
}
