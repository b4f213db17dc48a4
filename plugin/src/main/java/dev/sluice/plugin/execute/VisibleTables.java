package dev.sluice.plugin.execute;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.TableEntry;
import io.trino.metastore.TableInfo;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.SchemaTableName;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** The Delta tables that a caller would find with {@code SHOW TABLES}. */
public final class VisibleTables {
    private VisibleTables() {}

    /** Those of the wanted schemas that the caller would find with {@code SHOW SCHEMAS}. */
    public static Set<String> schemas(
            Metastore metastore, ConnectorAccessControl accessControl, Predicate<String> wanted) {
        return accessControl.filterSchemas(
                null, metastore.listSchemas().stream().filter(wanted).collect(toImmutableSet()));
    }

    /** Also names other connectors' tables, which only {@link #delta} tells apart. */
    public static List<SchemaTableName> in(Metastore metastore, ConnectorAccessControl accessControl, String schema) {
        return among(metastore.listRelations(schema), accessControl);
    }

    public static List<SchemaTableName> among(List<TableInfo> listing, ConnectorAccessControl accessControl) {
        Set<SchemaTableName> names = listing.stream()
                .filter(relation -> relation.extendedRelationType() == TableInfo.ExtendedRelationType.TABLE)
                .map(TableInfo::tableName)
                .collect(toImmutableSet());
        return accessControl.filterTables(null, names).stream()
                .sorted(Comparator.comparing(SchemaTableName::getTableName))
                .toList();
    }

    /** Empty for any other relation, and for a table that was dropped since it was listed. */
    public static Optional<TableEntry> delta(Metastore metastore, SchemaTableName name) {
        return metastore.getRelation(name).filter(TableEntry.class::isInstance).map(TableEntry.class::cast);
    }
}
