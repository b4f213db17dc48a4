package dev.sluice.plugin.procedure.index;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestNestedIndexes {
    private static final Lake LAKE = Lake.create();
    /** Of every five rows, one has no outer row and one no inner. */
    private static final String ROWS = "id, IF(id % 5 > 0, ROW(id, IF(id % 5 > 1, ROW('x', format('k%03d', id)))))";

    @ParameterizedTest
    @ValueSource(strings = {"none", "name", "id"})
    void writtenAndBuiltIndexesFindFields(String mode) {
        String name = "found_" + mode;
        LAKE.run("""
                CREATE TABLE %s (id bigint, r row(n bigint, "In" row(other varchar, key varchar)))
                WITH (column_mapping_mode = '%s', bloom_filter_columns = ARRAY['r."in".KEY'])""".formatted(name, mode));
        Indexed table = new Indexed(LAKE, name).insert(ROWS, 20, 0, 3, 3);
        table.alter("SET PROPERTIES indexed_columns = ARRAY['r.n']");
        table.alter("EXECUTE build_index");

        table.assertCoverage("('r.in.key', 'bloom', 1, 3, 3), ('r.n', 'sorted', 1, 3, 3)");
        assertThat(table.pruned("r.\"in\".key = 'k022'", 1)).isEqualTo(2);
        assertThat(table.pruned("r.\"in\".key = 'k021'", 0)).isEqualTo(3);
        assertThat(table.pruned("r.n = 21", 1)).isEqualTo(2);
        assertThat(table.pruned("r.\"in\".key IS NULL", 24)).isZero();
    }

    @Test
    void anIndexFollowsItsField() {
        LAKE.run("""
                CREATE TABLE moved (id bigint, r row(n bigint, s row(other varchar, key varchar)))
                WITH (column_mapping_mode = 'name', indexed_columns = ARRAY['r.s.key', 'r.n'])""");
        Indexed table = new Indexed(LAKE, "moved").insert(ROWS, 20, 0, 2, 2);
        table.alter("RENAME COLUMN r.s.key TO token");
        table.alter("RENAME COLUMN r TO q");
        assertThat((String) LAKE.value("SHOW CREATE TABLE moved")).contains("ARRAY['q.s.token','q.n']");
        assertThat(table.pruned("q.s.token = 'k022'", 1)).isEqualTo(1);

        table.alter("DROP COLUMN q.s");
        table.alter("ADD COLUMN q.s row(token varchar)");
        table.assertCoverage("('q.n', 'sorted', 2, 2, 2)");
        table.alter("SET PROPERTIES indexed_columns = ARRAY['q.s.token']");
        table.assertCoverage("('q.s.token', 'sorted', 0, 0, 2)");
    }

    @Test
    void aFieldIsNotTheColumnThatIsNamedLikeIt() {
        LAKE.run("""
                CREATE TABLE twins ("r.n" bigint, r row(n bigint))
                WITH (bloom_filter_columns = ARRAY['r.n', '"r"."n"'])""");
        Indexed table = new Indexed(LAKE, "twins").insert("id, ROW(id + 1)", 20, 0, 2, 2);

        table.assertCoverage("('r.n', 'bloom', 2, 2, 2), ('`r`.`n`', 'bloom', 2, 2, 2)");
        assertThat(table.pruned("\"r.n\" = 10", 1)).isEqualTo(1);
        assertThat(table.pruned("r.n = 10", 1)).isEqualTo(1);

        // The property's first version lists whole names.
        Log log = new Log(LAKE.folder("twins"));
        ObjectNode metadata = log.action(0, "metaData");
        ((ObjectNode) metadata.get("configuration"))
                .put("sluice.index.bloomColumns", "{\"version\":1,\"columns\":[\"r.n\"]}");
        log.writeCommit(3, Log.line("metaData", metadata));
        table.assertCoverage("('r.n', 'bloom', 2, 2, 2)");
    }
}
