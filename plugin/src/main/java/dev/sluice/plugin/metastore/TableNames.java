package dev.sluice.plugin.metastore;

import static io.trino.spi.StandardErrorCode.AMBIGUOUS_NAME;

import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.Relation;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.metastore.TableInfo;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds names by location, which no metastore has an index for. */
public final class TableNames {
    private TableNames() {}

    public static Stream<TableEntry> in(SluiceTransaction transaction, String schema) {
        return tables(transaction.metastore(), transaction.metastore().listRelations(schema));
    }

    /** @param likely the name to try before all others */
    public static Optional<SchemaTableName> at(
            ConnectorSession session, SluiceTransaction transaction, String uri, SchemaTableName likely) {
        Metastore metastore = transaction.metastore();
        return find(metastore, likely, metastore::listRelations, table -> isAt(session, transaction, table, uri));
    }

    /** Likewise for a name that is only shown, so it passes over the schemas that the caller may not list. */
    public static Optional<SchemaTableName> visibleAt(
            ConnectorSession session, SluiceTransaction transaction, String uri, SchemaTableName likely) {
        Metastore metastore = transaction.metastore();
        return find(
                metastore,
                likely,
                schema -> Relations.listVisible(metastore, schema),
                table -> isAt(session, transaction, table, uri));
    }

    private static Optional<SchemaTableName> find(
            Metastore metastore,
            SchemaTableName likely,
            Function<String, List<TableInfo>> listing,
            Predicate<TableEntry> wanted) {
        return lookUp(metastore, likely)
                .filter(relation -> relation instanceof TableEntry table && wanted.test(table))
                .or(() -> metastore.listSchemas().stream()
                        .flatMap(schema -> tables(metastore, listing.apply(schema)))
                        .filter(wanted)
                        .findFirst())
                .map(Relation::name);
    }

    /** Empty too where only a listing can tell. */
    private static Optional<Relation> lookUp(Metastore metastore, SchemaTableName name) {
        try {
            return metastore.getRelation(name);
        } catch (TrinoException e) {
            if (e.getErrorCode().equals(AMBIGUOUS_NAME.toErrorCode())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static Stream<TableEntry> tables(Metastore metastore, List<TableInfo> listing) {
        return listing.stream()
                .map(TableInfo::tableName)
                .flatMap(name -> metastore.getTwins(name).isEmpty()
                        ? metastore.getRelation(name).stream()
                        : metastore.getTwins(name).stream())
                .filter(TableEntry.class::isInstance)
                .map(TableEntry.class::cast);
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
