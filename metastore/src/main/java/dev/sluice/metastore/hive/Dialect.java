package dev.sluice.metastore.hive;

import dev.sluice.metastore.TableDescription;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HivePrivilegeInfo;
import io.trino.metastore.PrincipalPrivileges;
import io.trino.metastore.Table;
import io.trino.metastore.TableInfo;
import io.trino.plugin.hive.metastore.MetastoreUtil;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The operations in which metastores differ. The defaults leave each to the client. */
public interface Dialect {
    default List<String> listSchemas(HiveMetastore client) {
        return client.getAllDatabases();
    }

    default List<TableInfo> listRelations(HiveMetastore client, String schema) {
        return client.getTables(schema);
    }

    /** Empty where a listing gives only names. */
    default List<Table> listEntries(String schema) {
        return List.of();
    }

    /** Whether one of the client's exceptions says that the caller has no right. */
    default boolean isDenial(Throwable cause) {
        return false;
    }

    default boolean canStore(TableDescription description) {
        return true;
    }

    default void changeParameters(HiveMetastore client, Table table, UnaryOperator<Map<String, String>> change) {
        client.replaceTable(
                table.getDatabaseName(),
                table.getTableName(),
                Table.builder(table)
                        .setParameters(change.apply(table.getParameters()))
                        .build(),
                table.getOwner().map(MetastoreUtil::buildInitialPrivilegeSet).orElse(PrincipalPrivileges.NO_PRIVILEGES),
                Map.of());
    }

    default void dropSchema(HiveMetastore client, String name, boolean deleteData) {
        client.dropDatabase(name, deleteData);
    }

    default void renameSchema(HiveMetastore client, String from, String to) {
        client.renameDatabase(from, to);
    }

    default void dropRelation(HiveMetastore client, SchemaTableName name, boolean deleteData) {
        client.dropTable(name.getSchemaName(), name.getTableName(), deleteData);
    }

    default void renameRelation(HiveMetastore client, Table table, SchemaTableName to) {
        client.renameTable(table.getDatabaseName(), table.getTableName(), to.getSchemaName(), to.getTableName());
    }

    /** Leaves the files where they are. If it stops halfway, both names lead to them, and neither can be dropped. */
    default void renameByCopy(HiveMetastore client, Table table, SchemaTableName to) {
        // Without an owner the client lists only what is stored, and makes up no grant for the owner.
        Set<HivePrivilegeInfo> grants = client.listTablePrivileges(
                table.getDatabaseName(), table.getTableName(), Optional.empty(), Optional.empty());
        client.createTable(HiveEntries.renamed(table, to), PrincipalPrivileges.fromHivePrivilegeInfos(grants));
        dropRelation(client, table.getSchemaTableName(), false);
    }
}
