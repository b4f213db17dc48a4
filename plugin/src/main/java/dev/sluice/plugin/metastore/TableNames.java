package dev.sluice.plugin.metastore;

import dev.sluice.metastore.Relation;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds names by location, which no metastore has an index for. */
public final class TableNames {
    private TableNames() {}

    public static Stream<TableEntry> in(SluiceTransaction transaction, String schema) {
        return transaction.metastore().listRelations(schema).stream()
                .flatMap(table -> transaction.metastore().getRelation(table.tableName()).stream())
                .filter(TableEntry.class::isInstance)
                .map(TableEntry.class::cast);
    }

    /** @param likely the name to try before all others */
    public static Optional<SchemaTableName> at(
            ConnectorSession session, SluiceTransaction transaction, String uri, SchemaTableName likely) {
        return transaction
                .metastore()
                .getRelation(likely)
                .filter(relation -> relation instanceof TableEntry table && isAt(session, transaction, table, uri))
                .or(() -> transaction.metastore().listSchemas().stream()
                        .flatMap(schema -> in(transaction, schema))
                        .filter(table -> isAt(session, transaction, table, uri))
                        .findFirst())
                .map(Relation::name);
    }

    private static boolean isAt(ConnectorSession session, SluiceTransaction transaction, TableEntry table, String uri) {
        try {
            return new TableFolder(transaction.open(session, table)).isAt(uri);
        } catch (TrinoException _) {
            // A location that is not valid here is not this one.
            return false;
        }
    }
}
