package dev.sluice.plugin.procedure.restore;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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

    @ParameterizedTest
    @ValueSource(strings = {"shallow", "deep"})
    void aCloneKeepsTheMarkOfTheTableThatItReplaces(String mode) {
        String source = mode + "_source";
        create(source, "name", 1, 1);
        insert(source, 2);
        replace(mode, source, mode);
        insert(mode, 3);
        LAKE.run("ALTER TABLE %s RENAME COLUMN id TO renamed".formatted(mode));
        replace(mode, source, mode);
        replace(mode, source, mode);
        assertThat(LAKE.count("SELECT max(version) FROM \"%s$history\"".formatted(mode)))
                .isEqualTo(3);
        assertThat(nextValue(mode, "id")).isEqualTo(6);

        insert(source, 8);
        replace(mode, source, mode);
        assertThat(nextValue(mode, "id")).isEqualTo(11);
    }

    /** The target has given out 10, 11, 12, 13 and 14. */
    @ParameterizedTest
    @CsvSource({"1, 5, 16", "0, 7, 21", "100, 1, 100", "20, -3, 8", "5, -1, 5"})
    void anotherTablesSequenceGoesOnPastTheValuesOfTheTarget(long start, long step, long next) {
        String source = "from_" + start;
        String target = "over_" + start;
        create(source, "none", start, step);
        create(target, "name", 10, 1);
        insert(target, 5);
        replace(target, source, "deep");
        assertThat(nextValue(target, "id")).isEqualTo(next);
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

    @Test
    void aRestorePassesValuesFromBeforeAnotherEngineRestartedTheCount() {
        create("restarted", "none", 1, 1);
        insert("restarted", 2);
        insert("restarted", 3);
        Log log = new Log(LAKE.folder("restarted"));
        log.writeCommit(4, Log.line("metaData", log.action(1, "metaData")));
        LAKE.run("CALL system.restore('s', 'restarted', 2)");
        assertThat(nextValue("restarted", "id")).isEqualTo(6);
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

    /** Leaves the ids 0 to 2 given out, and then does in version 2 what {@code DROP FEATURE} does to their mark. */
    private static Log dropRowIds(String table) {
        LAKE.run("CREATE TABLE %s WITH (%s) AS SELECT 1 x".formatted(table, ROW_TRACKING));
        insert(table, 2);
        Log log = new Log(LAKE.folder(table));
        log.writeCommit(
                2, Log.line("domainMetadata", log.action(1, "domainMetadata").put("removed", true)));
        return log;
    }

    @Test
    void rowIdsGoOnAfterAnotherEngineDroppedTheirMark() {
        Log restored = dropRowIds("restored");
        LAKE.run("CALL system.restore('s', 'restored', 0)");
        insert("restored", 1);
        assertThat(firstRowId(restored, 4)).isEqualTo(3);

        Log replaced = dropRowIds("replaced");
        LAKE.run("CREATE TABLE fresh WITH (%s) AS SELECT 1 x".formatted(ROW_TRACKING));
        replace("replaced", "fresh", "deep");
        assertThat(firstRowId(replaced, 3)).isEqualTo(3);
    }
}
