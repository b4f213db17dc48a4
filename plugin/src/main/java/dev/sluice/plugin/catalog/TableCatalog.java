package dev.sluice.plugin.catalog;

import dev.sluice.log.table.DeltaTable;
import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.MetastoreFactory;
import dev.sluice.metastore.SchemaEntry;
import dev.sluice.metastore.TableEntry;
import io.trino.filesystem.Location;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.function.Function;

/**
 * The one way from a name to a table's log, storage and credentials. A name leads to a {@link TableEntry}, which holds no
 * secret and travels in handles, and any node opens that entry here.
 */
public interface TableCatalog {
    /** The names, of which each transaction gets a view of its own. */
    MetastoreFactory names();

    /** With the credentials of the session's user. It reads nothing, so the table need not exist yet. */
    DeltaTable open(ConnectorSession session, TableEntry table);

    /**
     * For loading a snapshot. What is held of the table may be served without a request to its store, so this refuses a
     * reader who would get no credentials.
     *
     * @param names where the entry came from, which may have learned the table's latest version with it
     */
    default DeltaTable openToLoad(ConnectorSession session, Metastore names, TableEntry table) {
        return open(session, table);
    }

    /** For one job: opens the table in a folder that a log or a record names, as a name that leads there would. */
    default Function<Location, DeltaTable> tablesByFolder(ConnectorSession session) {
        return root -> openFolder(session, root.toString());
    }

    /** Only for a folder that no name leads to, such as one that a user typed. */
    DeltaTable openFolder(ConnectorSession session, String location);

    /** Chooses the place of a new managed table. The name is not taken until the entry is created. */
    TableEntry reserve(ConnectorSession session, SchemaEntry schema, SchemaTableName name);

    /** The places that may have been reserved for the same name before, where an interrupted statement left its work. */
    List<TableEntry> earlierReservations(ConnectorSession session, TableEntry reserved);

    /** Whether the files of a dropped managed table are Sluice's to keep and to delete. */
    default boolean keepsDroppedTables() {
        return false;
    }

    /** Whether nobody else can have chosen the table's folder. */
    boolean isPrivate(TableEntry table);
}
