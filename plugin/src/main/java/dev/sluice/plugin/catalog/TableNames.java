package dev.sluice.plugin.catalog;

import dev.sluice.metastore.Relation;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.plugin.transaction.Tables;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds names by location, which no metastore has an index for. */
public final class TableNames {
    private TableNames() {}

    /** Every table of the catalog, read as the stream is consumed. */
    static Stream<TableEntry> all(Tables tables) {
        return tables.metastore().listSchemas().stream().flatMap(schema -> in(tables, schema));
    }

    public static Stream<TableEntry> in(Tables tables, String schema) {
        return tables.metastore().listRelations(schema).stream()
                .flatMap(table -> tables.metastore().getRelation(table.tableName()).stream())
                .filter(TableEntry.class::isInstance)
                .map(TableEntry.class::cast);
    }

    /** @param likely the name to try before all others */
    public static Optional<SchemaTableName> at(
            ConnectorSession session, Tables tables, String uri, SchemaTableName likely) {
        return tables.metastore()
                .getRelation(likely)
                .filter(relation -> relation instanceof TableEntry table && isAt(session, tables, table, uri))
                .or(() -> all(tables)
                        .filter(table -> isAt(session, tables, table, uri))
                        .findFirst())
                .map(Relation::name);
    }

    private static boolean isAt(ConnectorSession session, Tables tables, TableEntry table, String uri) {
        try {
            return new TableFolder(tables.storage(session, table.location())).isAt(uri);
        } catch (TrinoException _) {
            // A location that is not valid here is not this one.
            return false;
        }
    }
}
