package dev.sluice.plugin.procedure.restore;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** No statement lets a table give out an identity value or a row id twice. */
final class TestHighWaterMarks {
    private static final Lake LAKE = Lake.create();
    private static final String ROW_TRACKING =
            "extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true'])";

    /** Another engine declares the identity column, in version 1. */
    private static void create(String table, String mapping, long start, long step) {
        LAKE.run("CREATE TABLE %s (id bigint, x integer) WITH (column_mapping_mode = '%s')".formatted(table, mapping));
        Log log = new Log(LAKE.folder(table));
        ObjectNode metadata = log.action(0, "metaData");
        String identity =
                "\"delta.identity.start\":%s,\"delta.identity.step\":%s,\"delta.identity.allowExplicitInsert\":false"
                        .formatted(start, step);
        metadata.put(
                "schemaString",
                metadata.path("schemaString")
                        .asText()
                        .replaceFirst("\"metadata\":\\{", "$0" + identity + (mapping.equals("none") ? "" : ",")));
        log.writeCommit(
                1,
                Log.line("protocol", log.action(0, "protocol").put("minWriterVersion", 6)),
                Log.line("metaData", metadata));
    }

    private static void insert(String table, int rows) {
        LAKE.run("INSERT INTO %s (x) SELECT 0 FROM UNNEST(sequence(1, %s))".formatted(table, rows));
    }

    private static void replace(String target, String source, String mode) {
        LAKE.run(
                "ALTER TABLE %s EXECUTE clone(target_schema => 's', target_table => '%s', mode => '%s', replace => true)"
                        .formatted(source, target, mode));
    }

    private static long nextValue(String table, String column) {
        LAKE.run("INSERT INTO %s (x) VALUES 1".formatted(table));
        return LAKE.count("SELECT %s FROM %s WHERE x = 1".formatted(column, table));
    }

    @Test
    void aMarkOutlivesVersionsWithoutItsColumn() {
        create("gap", "none", -1, -1);
        insert("gap", 2);
        replace("backup", "gap", "deep");
        insert("gap", 3);
        LAKE.run("CREATE OR REPLACE TABLE gap AS SELECT 'plain' y");
        LAKE.run("CALL system.restore('s', 'gap', 2)");
        assertThat(nextValue("gap", "id")).isEqualTo(-6);

        LAKE.run("CREATE OR REPLACE TABLE gap AS SELECT 'plain' y");
        replace("gap", "backup", "deep");
        assertThat(nextValue("gap", "id")).isEqualTo(-7);
    }

    private static long firstRowId(Log log, long version) {
        return log.action(version, "add").path("baseRowId").asLong(-1);
    }

    @Test
    void rowIdsGoOnThroughReplacementsAndRestores() {
        LAKE.run("CREATE TABLE tracked WITH (%s) AS SELECT * FROM (VALUES 1, 2) v(x)".formatted(ROW_TRACKING));
        LAKE.run("CREATE TABLE other WITH (%s) AS SELECT 1 x".formatted(ROW_TRACKING));
        LAKE.run("CREATE OR REPLACE TABLE tracked AS SELECT 1 x");
        replace("tracked", "other", "deep");
        LAKE.run("CALL system.restore('s', 'tracked', 0)");
        insert("tracked", 1);
        Log log = new Log(LAKE.folder("tracked"));
        assertThat(LongStream.rangeClosed(0, 4).map(version -> firstRowId(log, version)))
                .containsExactly(0L, 2L, 3L, 0L, 4L);
    }
}
