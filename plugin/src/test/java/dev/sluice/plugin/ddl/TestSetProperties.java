package dev.sluice.plugin.ddl;

import static dev.sluice.plugin.ddl.Definitions.create;
import static dev.sluice.plugin.ddl.Definitions.setting;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.plugin.testing.Lake;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestSetProperties {
    private static final Lake LAKE = Lake.create();

    @Test
    void theProtocolRisesNoFurtherThanNeededAndLosesNothing() {
        Definitions table = create(LAKE, "rising", "AS SELECT 1 a");
        table.set("delta.appendOnly", "TRUE");
        assertThat(table.protocol()).isEqualTo("1 2");
        table.alter("SET PROPERTIES change_data_feed_enabled = true");
        assertThat(table.protocol()).isEqualTo("1 4");
        table.alter("SET PROPERTIES change_data_feed_enabled = DEFAULT");
        table.set("delta.enableInCommitTimestamps", "true");
        assertThat(table.protocol())
                .isEqualTo(
                        "1 7 appendOnly changeDataFeed checkConstraints generatedColumns inCommitTimestamp invariants");
        assertThat(table.properties()).containsEntry("delta.inCommitTimestampEnablementVersion", "4");
        table.alter("SET PROPERTIES column_mapping_mode = 'name'");
        assertThat(table.protocol()).startsWith("2 7").contains("columnMapping");
        table.set("delta.checkpointPolicy", "v2");
        table.set("delta.feature.vacuumProtocolCheck", "supported");
        table.alter("SET PROPERTIES deletion_vectors_enabled = true");
        assertThat(table.latest("protocol").path("readerFeatures"))
                .hasToString("[\"columnMapping\",\"deletionVectors\",\"v2Checkpoint\",\"vacuumProtocolCheck\"]");
        table.set("delta.enableInCommitTimestamps", "false");
        assertThat(table.properties().keySet())
                .noneMatch(key -> key.contains("Enablement") || key.startsWith("delta.feature"));
        LAKE.assertRows("TABLE rising", "VALUES 1");
    }

    @Test
    void extraPropertiesMergeAndUnset() {
        Definitions table = create(
                LAKE,
                "merging",
                "(a int) WITH (checkpoint_interval = 5, extra_properties = MAP(ARRAY['Team', 'delta.constraints.small'], ARRAY['a', 'a < 9']))");
        table.set("DELTA.logretentionduration", "2 DAYS");
        table.set("team", "b");
        table.alter("SET PROPERTIES extra_properties = MAP(ARRAY['Team'], ARRAY[NULL])");
        assertThat(table.properties())
                .isEqualTo(Map.of(
                        "delta.checkpointInterval",
                        "5",
                        "team",
                        "b",
                        "delta.logRetentionDuration",
                        "interval 2 days",
                        "delta.constraints.small",
                        "a < 9"));
        long version = table.version();
        table.set("team", "b");
        assertThat(table.version()).isEqualTo(version);
        table.alter("SET PROPERTIES extra_properties = DEFAULT");
        assertThat(table.properties()).containsOnlyKeys("delta.checkpointInterval", "delta.constraints.small");
        assertThat(table.protocol()).isEqualTo("1 3");
    }

    @Test
    void badPropertiesAreRefused() {
        Definitions table = create(LAKE, "refusing", "(a int, _change_type int)");
        Map.of(
                        setting("delta.apendOnly", "true"),
                        "delta.appendOnly",
                        setting("delta.appendOnly", "yes"),
                        "one of true, false",
                        setting("delta.logRetentionDuration", "1 month"),
                        "has months or years",
                        setting("delta.columnMapping.maxColumnId", "0"),
                        "cannot be set",
                        setting("delta.feature.catalogManaged", "supported"),
                        "no table feature",
                        setting("delta.constraints.c", "a > 0"),
                        "add_constraint",
                        setting("delta.dataSkippingStatsColumns", "a,b"),
                        "names b",
                        setting("delta.checkpointInterval", "3") + ", checkpoint_interval = 4",
                        "two different values",
                        "SET PROPERTIES extra_property_pairs = ARRAY[ARRAY['a']]",
                        "ARRAY[key, value]")
                .forEach((clause, message) -> table.assertRefuses(clause, INVALID_TABLE_PROPERTY, message));
        table.assertRefuses("SET PROPERTIES partitioned_by = ARRAY['a']", NOT_SUPPORTED, "cannot be changed");
        table.assertRefuses("SET PROPERTIES change_data_feed_enabled = true", NOT_SUPPORTED, "_change_type");
        assertThatThrownBy(
                        () -> LAKE.run(
                                "CREATE TABLE never (a int) WITH (extra_properties = MAP(ARRAY['delta.constraints.c'], ARRAY['missing > 0']))"))
                .hasMessageContaining("missing");
        LAKE.assertEmpty("SHOW TABLES LIKE 'never'");
    }

    @Test
    void showCreateTableCreatesTheTableAgain() {
        Definitions table = create(LAKE, "shown", """
                (a int DEFAULT 3 NOT NULL COMMENT 'first', p date) COMMENT 'all' WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true,
                extra_properties = MAP(ARRAY['delta.enableRowTracking', 'delta.feature.v2Checkpoint', 'it''s', 'delta.constraints.c'], ARRAY['true', 'supported', 'a=b', 'a > 0']))""");
        String statement = withoutLocation("shown");
        LAKE.run(statement.replace("s.shown", "s.again"));
        assertThat(withoutLocation("again").replace("s.again", "s.shown"))
                .isEqualTo(statement)
                .contains("ARRAY['it''s','a=b']", "DEFAULT 3");
        Definitions again = new Definitions(LAKE, "again");
        assertThat(again.protocol()).isEqualTo(table.protocol());
        assertThat(again.properties().keySet()).isEqualTo(table.properties().keySet());
    }

    private static String withoutLocation(String table) {
        return ((String) LAKE.value("SHOW CREATE TABLE " + table)).replaceFirst("location = '.*',", "");
    }

    @Test
    void rowTrackingGivesIdsToTheFilesThatAreThere() {
        Definitions table = create(
                LAKE, "tracked", "WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2, 3) t(a)");
        LAKE.run("INSERT INTO tracked VALUES 4, 5, 6");
        LAKE.run("DELETE FROM tracked WHERE a = 2");
        table.set("delta.enableRowTracking", "true");
        List<ObjectNode> files = table.log().actions(3, "add");
        assertThat(files).extracting(file -> file.path("baseRowId").asLong(-1)).containsExactlyInAnyOrder(0L, 3L);
        assertThat(files).noneMatch(file -> file.path("dataChange").asBoolean());
        assertThat(table.protocol()).contains("domainMetadata", "rowTracking");
        assertThat(table.properties())
                .containsKeys(
                        "delta.rowTracking.materializedRowIdColumnName",
                        "delta.rowTracking.materializedRowCommitVersionColumnName");
        LAKE.assertRows("TABLE tracked", "VALUES 1, 3, 4, 5, 6");
        LAKE.reopen(Map.of()).assertRows("TABLE tracked", "VALUES 1, 3, 4, 5, 6");
    }
}
