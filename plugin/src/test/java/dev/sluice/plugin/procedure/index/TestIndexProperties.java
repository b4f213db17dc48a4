package dev.sluice.plugin.procedure.index;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestIndexProperties {
    private static final Lake LAKE = Lake.create();

    @Test
    void refusesWhatCannotBeIndexed() {
        LAKE.run(
                "CREATE TABLE refused (id bigint, p int, flag boolean, list array(int), r row(x int), j json) WITH (partitioned_by = ARRAY['p'])");
        Map.of(
                        "bloom_filter_columns = ARRAY['flag']", "flag, whose type cannot be indexed",
                        "indexed_columns = ARRAY['id', 'list']", "list, whose type cannot be indexed",
                        "indexed_columns = ARRAY['j']", "j, whose type cannot be indexed",
                        "indexed_columns = ARRAY['list.element']", "list.element, which is not a column",
                        "indexed_columns = ARRAY['r']", "r, whose type cannot be indexed",
                        "bloom_filter_columns = ARRAY['p']", "partition column p",
                        "bloom_filter_columns = ARRAY['id', 'ID']", "ID twice",
                        "bloom_filter_columns = ARRAY['id', NULL]", "cannot hold NULL",
                        "bloom_filter_fpp = 0", "from 0.000001 to 0.1",
                        "bloom_filter_fpp = nan()", "from 0.000001 to 0.1")
                .forEach((property, message) -> LAKE.assertFails(
                        "ALTER TABLE refused SET PROPERTIES " + property, INVALID_TABLE_PROPERTY, message));
        LAKE.assertFails(
                "CREATE TABLE never WITH (indexed_columns = ARRAY['b']) AS SELECT true b",
                INVALID_TABLE_PROPERTY,
                "cannot be indexed");
        LAKE.assertFails("ALTER TABLE refused EXECUTE build_index WHERE p = 1", NOT_SUPPORTED, "no WHERE");
        LAKE.assertEmpty("TABLE \"refused$indexes\"");
    }

    @Test
    void propertiesFollowTheirColumns() {
        LAKE.run("""
                CREATE TABLE shown WITH (column_mapping_mode = 'name', bloom_filter_columns = ARRAY['A', 'b "'], bloom_filter_fpp = 0.001, indexed_columns = ARRAY['b "'])
                AS SELECT 1 a, 'x' "b ""\", 2 c""");
        Indexed table = new Indexed(LAKE, "shown");
        table.assertCoverage("('a', 'bloom', 1, 1, 1), ('b \"', 'bloom', 1, 1, 1), ('b \"', 'sorted', 1, 1, 1)");
        table.alter("RENAME COLUMN a TO z");
        assertThat((String) LAKE.value("SHOW CREATE TABLE shown"))
                .contains(
                        "bloom_filter_columns = ARRAY['z','b \"']",
                        "bloom_filter_fpp = 1E-3",
                        "indexed_columns = ARRAY['b \"']")
                .doesNotContain("sluice.index");
        table.alter("DROP COLUMN \"b \"\"\"");
        table.assertCoverage("('z', 'bloom', 1, 1, 1)");
        table.alter("SET PROPERTIES bloom_filter_columns = DEFAULT, bloom_filter_fpp = DEFAULT");
        LAKE.assertEmpty("SELECT * FROM \"shown$properties\" WHERE key LIKE 'sluice.index%'");
    }

    @Test
    void buildIndexCompletesAndMergesWithoutACommit() {
        LAKE.run("CREATE TABLE built (id bigint, token varchar)");
        Indexed table = new Indexed(LAKE, "built").insert("id, to_hex(md5(to_big_endian_64(id)))", 10, 0, 2, 4);
        table.alter("SET PROPERTIES bloom_filter_columns = ARRAY['token']");
        table.insert("id, NULL", 10, 2, 3, 4);
        table.alter("SET PROPERTIES indexed_columns = ARRAY['id']");
        table.assertCoverage("('token', 'bloom', 1, 1, 3), ('id', 'sorted', 0, 0, 3)");
        long bytes = LAKE.count("SELECT sum(size) FROM \"built$files\"");
        LAKE.assertRows(
                "ALTER TABLE built EXECUTE build_index",
                "VALUES ('indexed_files', BIGINT '3'), ('indexed_bytes', %s), ('merged_segments', 2)".formatted(bytes));
        table.assertCoverage("('token', 'bloom', 1, 3, 3), ('id', 'sorted', 1, 3, 3)");
        LAKE.assertRows(
                "ALTER TABLE built EXECUTE build_index",
                "VALUES ('indexed_files', BIGINT '0'), ('indexed_bytes', 0), ('merged_segments', 0)");
        assertThat(LAKE.count("SELECT max(version) FROM \"built$history\"")).isEqualTo(5);
        assertThat(LAKE.count("SELECT sum(size_bytes) FROM \"built$indexes\""))
                .isEqualTo(table.segments().stream()
                        .mapToLong(segment -> segment.toFile().length())
                        .sum());

        // What a later release, or a careless hand, may leave in the table's properties.
        Log log = new Log(LAKE.folder("built"));
        ObjectNode metadata = log.action(5, "metaData");
        ((ObjectNode) metadata.get("configuration"))
                .put("sluice.index.bloomColumns", "{\"version\":3,\"columns\":[[\"token\"]]}")
                .put("sluice.index.sortedColumns", "[id")
                .put("sluice.index.bloomFpp", "often");
        log.writeCommit(6, Log.line("metaData", metadata));
        table.insert("id, 'x'", 10, 3, 4, 4);
        LAKE.assertEmpty("TABLE \"built$indexes\"");
        assertThat(table.pruned("id = 7 AND token = 'x'", 1)).isZero();
    }
}
