package dev.sluice.metastore;

import static io.trino.spi.type.BigintType.BIGINT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trino.metastore.PrincipalPrivileges;
import io.trino.metastore.SchemaAlreadyExistsException;
import io.trino.metastore.Table;
import io.trino.metastore.TableAlreadyExistsException;
import io.trino.metastore.TableInfo;
import io.trino.plugin.hive.ViewAlreadyExistsException;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.connector.ViewNotFoundException;
import io.trino.spi.security.ConnectorIdentity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TestFileMetastore {
    private static final SchemaTableName ORDERS = new SchemaTableName("shop", "orders");
    private static final SchemaTableName SALES = new SchemaTableName("shop", "sales");

    @TempDir
    private Path root;

    private TestingMetastores metastores;
    private Metastore metastore;

    @BeforeEach
    void createSchema() {
        metastores = open("local:///catalog", "0s");
        metastore = metastores.transaction();
        metastore.createSchema(new SchemaEntry("shop", Optional.empty()), "alice", "query_0");
    }

    @AfterEach
    void close() {
        metastores.close();
    }

    @Test
    void schemaHasDefaultOrGivenLocation() {
        SchemaEntry placed = new SchemaEntry("placed", Optional.of("local:///elsewhere"));
        metastore.createSchema(placed, "alice", "query_1");
        assertThat(metastore.getSchema("shop")).contains(new SchemaEntry("shop", Optional.of("local:///catalog/shop")));
        assertThat(metastore.getSchema("placed")).contains(placed);
        assertThat(metastore.getSchema("absent")).isEmpty();
        assertThat(metastore.listSchemas()).containsExactlyInAnyOrder("shop", "placed");
    }

    @Test
    void dropNotesAreNoRelations() {
        DropNotes notes = metastores
                .factory()
                .dropNotes(ConnectorIdentity.ofUser("alice"), "shop")
                .orElseThrow();
        UUID key = new UUID(1, 2);
        notes.write(key, "first", "alice", "query_1");
        notes.write(key, "second", "bob", "query_2");
        assertThat(notes.readAll().values()).containsExactly("second");
        assertThat(metastores.transaction().listRelations("shop")).isEmpty();
        SchemaTableName entry = notes.readAll().keySet().iterator().next();
        assertThatThrownBy(() -> metastore.dropView(entry)).isInstanceOf(ViewNotFoundException.class);
        notes.remove(key);
        assertThat(notes.readAll()).isEmpty();

        // A table that merely has such a name is neither hidden nor touched.
        create(entry, "data/orders", false);
        notes.remove(key);
        assertThatThrownBy(() -> notes.write(key, "third", "alice", "query_9"))
                .isInstanceOf(TableAlreadyExistsException.class);
        assertThat(metastore.listRelations("shop"))
                .extracting(TableInfo::tableName)
                .containsExactly(entry);
    }

    @Test
    void listsUnderFileScheme() {
        create(ORDERS, "data/orders", false);
        try (TestingMetastores other = open("file:///catalog/", "0s");
                TestingMetastores empty = open("file:///absent", "0s")) {
            assertThat(other.transaction().listSchemas()).containsExactly("shop");
            assertThat(other.transaction().listRelations("shop"))
                    .extracting(TableInfo::tableName)
                    .containsExactly(ORDERS);
            assertThat(empty.transaction().listSchemas()).isEmpty();
        }
    }

    @Test
    void onlyTheSameQueryMayRepeatACreation() {
        SchemaEntry schema = new SchemaEntry("shop", Optional.empty());
        metastore.createSchema(schema, "alice", "query_0");
        assertThatThrownBy(() -> metastore.createSchema(schema, "alice", "other"))
                .isInstanceOf(SchemaAlreadyExistsException.class);

        TableEntry table = create(ORDERS, "catalog/shop/orders-1", true);
        metastore.createTable(table, "alice", "query_1");
        assertThatThrownBy(() -> metastore.createTable(table, "alice", "other"))
                .isInstanceOf(TableAlreadyExistsException.class);
    }

    @Test
    void writesTheEntryThatOtherEnginesRead() {
        TableEntry external = create(ORDERS, "anywhere", false);
        TableEntry managed = create(SALES, "elsewhere/sales-1", true);
        assertThat(metastores.transaction().getRelation(ORDERS)).contains(external);
        assertThat(metastores.transaction().getRelation(SALES)).contains(managed);

        Table table = metastores.client().getTable("shop", "orders").orElseThrow();
        assertThat(table.getTableType()).isEqualTo("EXTERNAL_TABLE");
        assertThat(table.getParameters())
                .containsEntry("spark.sql.sources.provider", "DELTA")
                .containsEntry("EXTERNAL", "TRUE");
        assertThat(table.getStorage().getSerdeParameters()).containsEntry("path", "local:///anywhere");
    }

    @Test
    void readsSparkEntry() {
        TableEntry table = create(ORDERS, "anywhere", false);
        alter(entry -> entry.setParameter("spark.sql.sources.provider", "delta")
                .withStorage(storage -> storage.setLocation("local:///orders-__PLACEHOLDER__")));
        assertThat(metastores.transaction().getRelation(ORDERS)).contains(table);

        alter(entry -> entry.withStorage(storage -> storage.setSerdeParameters(Map.of())));
        assertThat(metastores.transaction().getRelation(ORDERS)).contains(TableEntry.withoutLocation(ORDERS));
        metastores.transaction().dropTable(ORDERS, false);
        assertThat(metastores.transaction().getRelation(ORDERS)).isEmpty();
    }

    @Test
    void leavesForeignTablesAlone() {
        create(ORDERS, "anywhere", true);
        alter(entry -> entry.setParameters(Map.of("table_type", "ICEBERG")));
        assertThat(metastore.getRelation(ORDERS)).containsInstanceOf(ForeignTable.class);
        assertThatThrownBy(() -> metastore.dropTable(ORDERS, true)).hasMessage("shop.orders is not a Delta Lake table");
        assertThatThrownBy(() -> metastore.renameTable(ORDERS, SALES))
                .hasMessage("shop.orders is not a Delta Lake table");
    }

    @Test
    void dropDeletesOnlyTheFilesOfAManagedTable() throws IOException {
        Path own = dataFile("catalog/shop/orders-1");
        Path besideEntry = dataFile("catalog/shop/orders");
        create(ORDERS, "catalog/shop/orders-1", true);
        create(SALES, "catalog/shop/orders", false);

        metastore.dropTable(ORDERS, true);
        metastore.dropTable(SALES, true);
        assertThat(own.getParent()).doesNotExist();
        assertThat(besideEntry).exists();
        assertThat(root.resolve("catalog/shop/sales")).doesNotExist();
        assertThat(metastore.listRelations("shop")).isEmpty();
        assertThatThrownBy(() -> metastore.dropTable(ORDERS, true)).isInstanceOf(TableNotFoundException.class);
    }

    @Test
    void unregisterKeepsTheFilesOfAManagedTable() throws IOException {
        Path file = dataFile("catalog/shop/orders");
        create(ORDERS, "catalog/shop/orders", true);
        metastore.dropTable(ORDERS, false);
        metastore.dropSchema("shop", false);
        assertThat(file).exists();
        assertThat(metastore.listSchemas()).isEmpty();
    }

    @Test
    void dropOfASchemaPlacedElsewhereKeepsFilesBesideItsEntries() throws IOException {
        metastore.createSchema(new SchemaEntry("placed", Optional.of("local:///elsewhere")), "alice", "query_1");
        Path file = dataFile("catalog/placed/someone");
        metastore.dropSchema("placed", true);
        assertThat(file).exists();
        assertThat(metastore.getSchema("placed")).isEmpty();
    }

    @Test
    void renameLeavesFilesInPlace() throws IOException {
        Path file = dataFile("catalog/shop/orders");
        TableEntry table = create(ORDERS, "catalog/shop/orders", true);
        assertThatThrownBy(() -> metastore.renameTable(ORDERS, ORDERS)).isInstanceOf(TableAlreadyExistsException.class);
        assertThatThrownBy(() -> metastore.renameTable(ORDERS, new SchemaTableName("absent", "orders")))
                .isInstanceOf(SchemaNotFoundException.class);

        metastore.renameTable(ORDERS, SALES);
        assertThat(metastore.getRelation(ORDERS)).isEmpty();
        assertThat(metastore.getRelation(SALES)).contains(new TableEntry(SALES, table.location(), true));
        assertThatThrownBy(() -> metastore.renameSchema("shop", "store"))
                .hasMessageContaining("would move the table files");
        assertThat(file).exists();
    }

    @Test
    void renamesASchemaWhoseTablesAreElsewhere() {
        TableEntry table = create(ORDERS, "anywhere", false);
        metastore.renameSchema("shop", "store");
        SchemaTableName moved = new SchemaTableName("store", "orders");
        assertThat(metastore.listSchemas()).containsExactly("store");
        assertThat(metastore.getRelation(moved)).contains(new TableEntry(moved, table.location(), false));
    }

    @Test
    void namesStayText() {
        for (String text : List.of("../up", "a/b", "50%2f", "a b:c")) {
            SchemaTableName name = new SchemaTableName(text, text);
            metastore.createSchema(new SchemaEntry(text, Optional.empty()), "alice", "query_1");
            TableEntry table = create(name, "anywhere", false);
            assertThat(metastore.listSchemas()).contains(text);
            assertThat(metastore.listRelations(text))
                    .extracting(TableInfo::tableName)
                    .containsExactly(name);
            assertThat(metastore.getRelation(name)).contains(table);
        }
        assertThat(root.toFile().list()).containsExactly("catalog");
        assertThatThrownBy(() -> metastore.createSchema(new SchemaEntry("..", Optional.empty()), "alice", "query_1"))
                .hasMessageContaining("Invalid schema name");
        assertThatThrownBy(() -> create(new SchemaTableName("shop", ".."), "anywhere", false))
                .hasMessageContaining("Invalid table name");
    }

    @Test
    void storesViews() {
        metastore.createView(ORDERS, view("SELECT 1"), false, "alice", "query_1");
        assertThatThrownBy(() -> metastore.createView(ORDERS, view("SELECT 2"), false, "alice", "query_2"))
                .isInstanceOf(ViewAlreadyExistsException.class);
        metastore.createView(ORDERS, view("SELECT 3"), true, "alice", "query_3");
        metastore.renameTable(ORDERS, SALES);
        assertThat(metastore.getRelation(SALES)).contains(new ViewEntry(SALES));
        assertThat(metastore.getView(SALES).orElseThrow().getOriginalSql()).isEqualTo("SELECT 3");
        assertThat(metastore.listRelations("shop"))
                .containsExactly(new TableInfo(SALES, TableInfo.ExtendedRelationType.TRINO_VIEW));
        metastore.dropView(SALES);
        assertThat(metastore.getView(SALES)).isEmpty();

        create(ORDERS, "anywhere", false);
        assertThatThrownBy(() -> metastore.createView(ORDERS, view("SELECT 4"), true, "alice", "query_4"))
                .isInstanceOf(ViewAlreadyExistsException.class);
        assertThatThrownBy(() -> metastore.dropView(ORDERS)).isInstanceOf(ViewNotFoundException.class);
    }

    @Test
    void transactionRemembersWhatItRead() {
        TableEntry table = create(ORDERS, "anywhere", false);
        assertThat(metastore.getRelation(ORDERS)).contains(table);
        metastores.transaction().dropTable(ORDERS, false);
        assertThat(metastore.getRelation(ORDERS)).contains(table);
        assertThat(metastores.transaction().getRelation(ORDERS)).isEmpty();
    }

    @Test
    void flushShowsChangesByOthers() {
        try (TestingMetastores cached = open("local:///catalog", "1h")) {
            assertThat(cached.transaction().getRelation(ORDERS)).isEmpty();
            TableEntry table = create(ORDERS, "anywhere", false);
            assertThat(cached.transaction().getRelation(ORDERS)).isEmpty();
            cached.factory().flushCache(ORDERS);
            assertThat(cached.transaction().getRelation(ORDERS)).contains(table);

            metastore.dropTable(ORDERS, false);
            cached.factory().flushCache();
            assertThat(cached.transaction().getRelation(ORDERS)).isEmpty();
        }
    }

    @Test
    void aFreshViewReadsPastTheCacheAndLeavesItAlone() {
        try (TestingMetastores cached = open("local:///catalog", "1h")) {
            assertThat(cached.transaction().getRelation(ORDERS)).isEmpty();
            assertThat(cached.transaction().listRelations(ORDERS.getSchemaName()))
                    .isEmpty();
            TableEntry table = create(ORDERS, "anywhere", false);

            Metastore fresh = cached.factory().createFresh(ConnectorIdentity.ofUser("someone"));
            assertThat(fresh.listRelations(ORDERS.getSchemaName())).hasSize(1);
            assertThat(fresh.getRelation(ORDERS)).contains(table);
            assertThat(cached.transaction().getRelation(ORDERS)).isEmpty();
        }
    }

    private TestingMetastores open(String catalog, String cacheTtl) {
        return new TestingMetastores(Map.of(
                "hive.metastore",
                "file",
                "hive.metastore.catalog.dir",
                catalog,
                "hive.metastore-cache-ttl",
                cacheTtl,
                "fs.local.enabled",
                "true",
                "local.location",
                root.toString()));
    }

    private TableEntry create(SchemaTableName name, String path, boolean managed) {
        TableEntry table = new TableEntry(name, "local:///" + path, managed);
        metastore.createTable(table, "alice", "query_1");
        return table;
    }

    private void alter(UnaryOperator<Table.Builder> change) {
        Table table = metastores.client().getTable("shop", "orders").orElseThrow();
        metastores
                .client()
                .replaceTable(
                        "shop",
                        "orders",
                        change.apply(Table.builder(table)).build(),
                        PrincipalPrivileges.NO_PRIVILEGES,
                        Map.of());
    }

    private Path dataFile(String folder) throws IOException {
        return Files.writeString(Files.createDirectories(root.resolve(folder)).resolve("part-0.parquet"), "rows");
    }

    private static ConnectorViewDefinition view(String sql) {
        return new ConnectorViewDefinition(
                sql,
                Optional.empty(),
                Optional.empty(),
                List.of(new ConnectorViewDefinition.ViewColumn("x", BIGINT.getTypeId(), Optional.empty())),
                Optional.empty(),
                Optional.of("alice"),
                false,
                List.of());
    }
}
