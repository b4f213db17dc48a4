package dev.sluice.plugin.write;

import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.FileTree;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import org.junit.jupiter.api.Test;

final class TestOverwrite {
    private static final String BEHAVIOR = "insert_existing_partitions_behavior";
    private static final Lake LAKE = Lake.create();
    private static final Lake OVERWRITING = LAKE.with(BEHAVIOR, "OVERWRITE");

    @Test
    void onlyTheWrittenPartitionsAreReplaced() {
        LAKE.run("""
                CREATE TABLE two (id, a, b) WITH (partitioned_by = ARRAY['a', 'b'], change_data_feed_enabled = true,
                    deletion_vectors_enabled = true, column_mapping_mode = 'NAME')
                AS VALUES (1, 1, 'x'), (2, 1, 'y'), (3, 2, 'x'), (4, 2, NULL), (5, 1, 'x')""");
        LAKE.run("DELETE FROM two WHERE id = 5");
        OVERWRITING.run("INSERT INTO two VALUES (6, 1, 'x'), (7, 2, NULL), (8, 3, 'y')");

        LAKE.assertRows("SELECT id FROM two", "VALUES 2, 3, 6, 7, 8");
        LAKE.assertRows(
                "SELECT _change_type, id FROM TABLE(system.table_changes('s', 'two', 1))",
                "VALUES ('delete', 1), ('delete', 4), ('insert', 6), ('insert', 7), ('insert', 8)");
        LAKE.assertRows(
                "SELECT operation, operation_parameters['mode'], is_blind_append FROM \"two$history\" WHERE version > 1",
                "VALUES ('WRITE', 'Overwrite', false)");
    }

    @Test
    void aTableWithoutPartitionsIsOneAndNoRowsReplaceNothing() {
        LAKE.run("CREATE TABLE whole (id) AS VALUES 1, 2");
        OVERWRITING.run("INSERT INTO whole SELECT id + 10 FROM whole");
        OVERWRITING.run("INSERT INTO whole SELECT id FROM whole WHERE id % 10 = 5");

        LAKE.assertRows("TABLE whole", "VALUES 11, 12");
        assertThat(new Log(LAKE.folder("whole")).latestVersion()).isEqualTo(1);
        LAKE.with(BEHAVIOR, "replace").assertFails("INSERT INTO whole VALUES 1", INVALID_SESSION_PROPERTY, "overwrite");
    }

    @Test
    void aPartitionIsKnownByItsValueHoweverItIsSpelled() {
        LAKE.run("CREATE TABLE spelled (id, p) WITH (partitioned_by = ARRAY['p']) AS VALUES (1, DECIMAL '1.50')");
        new Log(LAKE.folder("spelled"))
                .edit(0, "add", add -> add.withObjectProperty("partitionValues").put("p", "1.5"));
        OVERWRITING.run("INSERT INTO spelled VALUES (2, 1.5)");

        LAKE.assertRows("SELECT id FROM spelled", "VALUES 2");
    }

    @Test
    void anAppendOnlyTableTakesOnlyNewPartitions() {
        LAKE.run("""
                CREATE TABLE ledger (id, p) WITH (partitioned_by = ARRAY['p'],
                    extra_properties = MAP(ARRAY['delta.appendOnly'], ARRAY['true'])) AS VALUES (1, 1)""");
        OVERWRITING.run("INSERT INTO ledger VALUES (2, 2)");
        OVERWRITING.assertFails("INSERT INTO ledger VALUES (3, 1)", NOT_SUPPORTED, "delta.appendOnly");

        assertThat(FileTree.outsideLog(LAKE.folder("ledger"))).hasSize(2);
    }

    @Test
    void itReplacesWhatIsStagedAndConflictsOnlyOverItsPartitions() {
        LAKE.run("CREATE TABLE raced (id, p) WITH (partitioned_by = ARRAY['p']) AS VALUES (1, 1)");
        Lake staged = LAKE.begin();
        staged.run("INSERT INTO raced VALUES (2, 1), (3, 3)");
        OVERWRITING.joining(staged).run("INSERT INTO raced VALUES (4, 1)");
        Lake loser = OVERWRITING.begin();
        loser.run("INSERT INTO raced VALUES (5, 2)");
        OVERWRITING.run("INSERT INTO raced VALUES (6, 2)");

        loser.assertFails("COMMIT", TRANSACTION_CONFLICT, "Version 1 (WRITE)");
        staged.run("COMMIT");
        LAKE.assertRows("SELECT id FROM raced", "VALUES 3, 4, 6");
    }
}
