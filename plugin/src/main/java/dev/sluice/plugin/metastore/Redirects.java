package dev.sluice.plugin.metastore;

import dev.sluice.metastore.ForeignTable;
import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.Relation;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.Optional;

/** Sends statements on the metastore's other tables to the catalog that can serve them. */
public final class Redirects {
    private Redirects() {}

    public static Optional<CatalogSchemaTableName> find(
            ConnectorSession session, Metastore metastore, SchemaTableName name) {
        return SharedMetastoreSessionProperties.hiveCatalog(session)
                .filter(_ -> metastore
                        .getRelation(name)
                        .or(() -> baseTable(name).flatMap(metastore::getRelation))
                        .filter(relation -> applies(session, relation))
                        .isPresent())
                .map(catalog -> new CatalogSchemaTableName(catalog, name));
    }

    /** Trino does not redirect views. */
    public static boolean applies(ConnectorSession session, Relation relation) {
        return relation instanceof ForeignTable table
                && !table.view()
                && SharedMetastoreSessionProperties.hiveCatalog(session).isPresent();
    }

    /** A name such as {@code t$partitions} goes where its table goes. */
    private static Optional<SchemaTableName> baseTable(SchemaTableName name) {
        int mark = name.getTableName().lastIndexOf('$');
        return mark > 0
                ? Optional.of(new SchemaTableName(
                        name.getSchemaName(), name.getTableName().substring(0, mark)))
                : Optional.empty();
    }
}
