package dev.sluice.plugin.procedure.optimize;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;
import static dev.sluice.plugin.procedure.optimize.Subject.numbers;
import static dev.sluice.plugin.procedure.optimize.Subject.scattered;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.execution.QueryManager;
import io.trino.spi.StandardErrorCode;
import io.trino.testing.MaterializedRow;
import io.trino.testing.TestingAccessControlManager;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestCompaction {
    @Test
    void packsEachPartitionAndPurgesEvenALoneFile() {
        Subject t = Subject.create(
                "(id bigint, p varchar) WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true, change_data_feed_enabled = true)");
        t.assertNothingToDo("");
        t.lake().run("INSERT INTO t VALUES (1, 'a/%:=b'), (2, NULL), (3, 'lone'), (4, 'purged'), (5, 'purged')");
        t.lake().run("INSERT INTO t VALUES (6, 'a/%:=b'), (7, NULL), (8, NULL)");
        t.lake().run("DELETE FROM t WHERE id IN (4, 7)");
        t.lake().run("ALTER TABLE t SET PROPERTIES extra_properties = MAP(ARRAY['delta.appendOnly'], ARRAY['true'])");
        List<MaterializedRow> before = t.rows();

        assertThat(t.optimize(""))
                .containsAllEntriesOf(Map.of(
                        "num_partitions",
                        3L,
                        "num_removed_files",
                        5L,
                        "num_added_files",
                        3L,
                        "num_rewritten_rows",
                        5L,
                        "num_purged_rows",
                        2L));

        t.assertRows(before);
        assertThat(t.last("remove"))
                .allMatch(file -> !file.get("dataChange").asBoolean())
                .filteredOn(file -> file.has("deletionVector"))
                .hasSize(2);
        assertThat(t.last("add")).allMatch(file -> !file.get("dataChange").asBoolean() && !file.has("deletionVector"));
        assertThat(t.log().action(5, "commitInfo").get("operation").asText()).isEqualTo("OPTIMIZE");
        t.lake().assertEmpty("SELECT * FROM TABLE(system.table_changes('s', 't', 4))");
        t.assertNothingToDo("");
        assertThat(t.optimize("(\"full\" => true)")).containsEntry("num_removed_files", 4L);
    }

    @Test
    void filesComeOutNearTheTargetAndKeepTheirOrder() {
        Subject t = Subject.create(
                Lake.create().with("target_max_file_size", "8kB"),
                "AS SELECT n, %s AS noise FROM %s".formatted(scattered(1, 1 << 30), numbers(40_000)));
        t.assertNothingToDo("(file_size_threshold => '10B')");

        assertThat(t.optimize("(target_file_size => '50kB')").get("num_removed_files"))
                .isGreaterThan(30);

        assertThat(t.last("add"))
                .hasSizeBetween(4, 9)
                .allSatisfy(file -> assertThat(file.get("size").asLong()).isBetween(25L << 10, 64L << 10));
        t.lake()
                .assertRows(
                        "SELECT count(*), count(DISTINCT n), sum(noise) FROM t",
                        "SELECT count(*), count(*), sum(noise) FROM t FOR VERSION AS OF 0");
        t.assertNothingToDo("(target_file_size => '50kB')");
        t.assertNothingToDo("(target_file_size => '50kB', file_size_threshold => '1GB')");

        t.lake()
                .run(
                        "ALTER TABLE t SET PROPERTIES extra_properties = MAP(ARRAY['delta.targetFileSize'], ARRAY['1mb'])");
        assertThat(t.optimize("")).containsEntry("num_added_files", 1L);
    }

    @Test
    void filtersByPartitionAndByFile() {
        Subject t = Subject.create("(id bigint, at timestamp(6) with time zone) WITH (partitioned_by = ARRAY['at'])");
        for (int copy = 0; copy < 3; copy++) {
            t.lake()
                    .run(
                            "INSERT INTO t SELECT day, TIMESTAMP '2024-01-01 10:00:00 UTC' + day * INTERVAL '1' DAY FROM UNNEST(sequence(0, 2)) AS s (day)");
        }
        // Spark spells a timestamp in its own zone, and other writers keep no statistics.
        for (int version = 1; version <= 2; version++) {
            t.log().edit(version, "add", file -> {
                file.remove("stats");
                file.withObjectProperty("partitionValues")
                        .put(
                                "at",
                                file.at("/partitionValues/at")
                                        .asText()
                                        .substring(0, 19)
                                        .replace('T', ' '));
            });
        }
        Subject reopened = t.in(t.lake().reopen(Map.of()));
        List<MaterializedRow> before = reopened.rows();

        assertThat(reopened.optimize(" WHERE CAST(at AS date) = DATE '2024-01-02'"))
                .containsEntry("num_removed_files", 2L);
        assertThat(t.log().action(4, "add").at("/partitionValues/at").asText()).isEqualTo("2024-01-02 10:00:00");
        reopened.assertNothingToDo(" WHERE \"$file_size\" < 10");
        reopened.assertNothingToDo(" WHERE \"$file_modified_time\" < TIMESTAMP '2001-01-01 00:00:00 UTC'");
        assertThat(reopened.optimize(" WHERE at > TIMESTAMP '2024-01-03 00:00:00 UTC' AND \"$path\" <> 'other'"))
                .containsEntry("num_removed_files", 2L);
        assertThatThrownBy(() -> reopened.optimize(" WHERE id % 2 = 0")).hasMessageContaining("Unexpected FilterNode");
        reopened.assertRows(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", zorder_by => ARRAY['id', 'r.x']"})
    void keepsWhatQueriesCannotSee(String order) {
        Lake exact = Lake.create(Map.of("delta.variant-type", "variant"));
        Subject t = Subject.create(exact, """
                (id bigint, at timestamp(6) with time zone, v variant, r row(x double, vs array(variant)), m map(varchar, decimal(30, 2)), p boolean)
                WITH (partitioned_by = ARRAY['p'], column_mapping_mode = 'ID', deletion_vectors_enabled = true,
                    extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true']))""");
        for (int first : List.of(0, 1000)) {
            exact.run("""
                    INSERT INTO t SELECT id, TIMESTAMP '2024-01-01 00:00:00.123456 UTC', CAST(DATE '2020-01-01' AS variant),
                        IF(id %% 7 <> 0, ROW(-id, ARRAY[CAST(X'00FF' AS variant), NULL])), MAP(ARRAY['k'], ARRAY[id]), id %% 2 = 0
                    FROM UNNEST(sequence(%s, %s)) AS s (id)""".formatted(first, first + 999));
        }
        exact.run("DELETE FROM t WHERE id % 10 = 3");
        String values = "SELECT id, at, CAST(v AS date), r.x, CAST(r.vs[1] AS varbinary), m, p FROM t";
        List<MaterializedRow> before = exact.run(values).getMaterializedRows();
        Subject lossy =
                t.in(exact.reopen(Map.of("delta.timestamp-precision", "3")).with("writer_sort_buffer_size", "64kB"));

        // The second rewrite has to take the ids from the columns that the first one wrote.
        lossy.optimize("(target_file_size => '4kB'%s)".formatted(order));
        lossy.optimize("(target_file_size => '5kB', \"full\" => true%s)".formatted(order));

        assertThat(HashMultiset.create(exact.run(values).getMaterializedRows())).isEqualTo(HashMultiset.create(before));
        ObjectNode metadata = t.log().action(0, "metaData");
        exact.run("CREATE TABLE stored (\"%s\" bigint, \"%s\" bigint, \"%s\" bigint)"
                .formatted(
                        Log.json(metadata.get("schemaString").asText())
                                .at("/fields/0/metadata/delta.columnMapping.physicalName")
                                .asText(),
                        metadata.at("/configuration/delta.rowTracking.materializedRowIdColumnName")
                                .asText(),
                        metadata.at("/configuration/delta.rowTracking.materializedRowCommitVersionColumnName")
                                .asText()));
        new Log(exact.folder("stored"))
                .writeCommit(
                        1,
                        t.last("add").stream()
                                .map(file -> Log.line(
                                        "add",
                                        file.retain("path", "size", "modificationTime")
                                                .put(
                                                        "path",
                                                        "file://" + t.log().table() + "/"
                                                                + file.get("path")
                                                                        .asText())
                                                .put("dataChange", true)
                                                .set("partitionValues", Log.json("{}"))))
                                .toArray());
        List<List<Long>> expected = new ArrayList<>();
        for (long version = 1; version <= 2; version++) {
            for (ObjectNode file : t.log().actions(version, "add")) {
                long firstId = 1000 * (version - 1)
                        + (file.get("partitionValues").toString().contains("true") ? 0 : 1);
                for (long position = 0; position < 500; position++) {
                    expected.add(List.of(
                            firstId + 2 * position, file.get("baseRowId").asLong() + position, version));
                }
            }
        }
        expected.removeIf(row -> row.getFirst() % 10 == 3);
        assertThat(HashMultiset.<Object>create(
                        Lists.transform(exact.run("TABLE stored").getMaterializedRows(), MaterializedRow::getFields)))
                .isEqualTo(HashMultiset.create(expected));
    }

    @Test
    void copiesComputedColumnsAndChecksNoRule() {
        Subject t = Subject.create("(id bigint, twice bigint, serial bigint)");
        t.lake().run("INSERT INTO t VALUES (1, 7, 50)");
        t.lake().run("INSERT INTO t VALUES (2, NULL, 40)");
        ObjectNode metadata = t.log().action(0, "metaData");
        ObjectNode schema = Log.json(metadata.get("schemaString").asText());
        schema.withObject("/fields/1/metadata").put("delta.generationExpression", "id * 2");
        schema.withObject("/fields/2/metadata")
                .put("delta.identity.start", 1)
                .put("delta.identity.step", 1)
                .put("delta.identity.allowExplicitInsert", false);
        metadata.put("schemaString", schema.toString())
                .withObjectProperty("configuration")
                .put("delta.constraints.c", "no_such_function(id)");
        t.log()
                .writeCommit(
                        3,
                        Log.line("metaData", metadata),
                        Log.line("protocol", t.log().action(0, "protocol").put("minWriterVersion", 6)));

        assertThat(t.optimize("")).containsEntry("num_added_files", 1L);

        t.lake().assertRows("TABLE t", "VALUES (BIGINT '1', BIGINT '7', BIGINT '50'), (2, NULL, 40)");
    }

    @Test
    void withoutVectorsAnInsertIsNoConflictButADeleteIs() {
        Subject t = Subject.create("AS SELECT n FROM " + numbers(10));
        t.lake().run("INSERT INTO t VALUES 10");
        assertThat(t.losingTo("INSERT INTO t VALUES 11").optimize("")).containsEntry("num_rewritten_rows", 11L);

        Set<Path> before = t.files();
        t.losingTo("DELETE FROM t WHERE n = 5")
                .lake()
                .assertFails("ALTER TABLE t EXECUTE optimize", TRANSACTION_CONFLICT, "changed the same file");

        assertThat(Sets.difference(t.files(), before))
                .singleElement()
                .asString()
                .endsWith(".parquet");
        assertThat(t.lake().count("SELECT sum(n) FROM t")).isEqualTo(66 - 5);
    }

    @Test
    void aCancelledRunLeavesNothing() {
        Subject t =
                Subject.create("AS SELECT n, %s AS noise FROM %s".formatted(scattered(1, 1 << 30), numbers(100_000)));
        Set<Path> before = t.files();
        QueryManager queries = t.lake().trino().getCoordinator().getQueryManager();
        Subject cancelling = t.beforeEachNewFile(
                Map.of(),
                () -> queries.getQueries().stream()
                        .filter(query -> query.getQuery().contains("'1234B'"))
                        .forEach(query -> queries.cancelQuery(query.getQueryId())));

        assertThatThrownBy(() -> cancelling.optimize("(target_file_size => '1234B', file_size_threshold => '1GB')"))
                .hasMessageContaining("canceled");
        assertThatThrownBy(() -> cancelling.optimize("(target_file_size => '1234B', sorted_by => ARRAY['noise'])"))
                .hasMessageContaining("canceled");

        assertEventually(() -> assertThat(t.files()).isEqualTo(before));
        assertThat(t.version()).isZero();
    }

    @Test
    void rowsThatDoNotAddUpAreNotCommitted() {
        Subject t = Subject.create("AS SELECT n FROM " + numbers(10));
        t.lake().run("INSERT INTO t VALUES 10");
        Set<Path> before = t.files();
        t.log().edit(1, "add", file -> file.put("stats", "{\"numRecords\":2}"));
        t.lake()
                .reopen(Map.of())
                .assertFails("ALTER TABLE t EXECUTE optimize", SLUICE_BAD_DATA, "has 1 rows, but the log says 2");

        assertEventually(() -> assertThat(t.files()).isEqualTo(before));
        assertThat(t.version()).isEqualTo(1);

        // Without a count in the log, the coordinator itself reads the footer.
        t.log().edit(1, "add", file -> file.put("path", "gone.parquet").remove("stats"));
        assertThatThrownBy(() -> t.in(t.lake().reopen(Map.of())).optimize(""))
                .hasMessageContaining("gone.parquet")
                .hasMessageNotContaining("TrinoException");
    }

    @Test
    void refusesBadInputAndCallersWithoutTheRight() {
        Subject t = Subject.create("(a bigint, m map(bigint, bigint), p bigint) WITH (partitioned_by = ARRAY['p'])");
        Map.of(
                        "zorder_by => ARRAY['missing']", "'missing', which is not a column",
                        "zorder_by => ARRAY['a', 'A']", "names a twice",
                        "zorder_by => ARRAY['p']", "a partition column",
                        "sorted_by => ARRAY['m DESC']", "have no order",
                        "sorted_by => ARRAY['a', NULL]", "contains NULL",
                        "sorted_by => ARRAY['a'], zorder_by => ARRAY['a']", "cannot be given together",
                        "target_file_size => '0B'", "at least 1kB",
                        "target_file_size => 'large'", "target_file_size")
                .forEach((arguments, message) -> t.lake()
                        .assertFails(
                                "ALTER TABLE t EXECUTE optimize(%s)".formatted(arguments),
                                INVALID_PROCEDURE_ARGUMENT,
                                message));
        t.lake().assertFails("SELECT * FROM t WHERE \"$exact_row\" IS NULL", NOT_SUPPORTED, "Only table procedures");

        TestingAccessControlManager rights = t.lake().trino().getAccessControl();
        t.lake().run("ALTER TABLE t RENAME TO not_to_be_optimized");
        rights.deny(TestingAccessControlManager.privilege(
                "not_to_be_optimized", TestingAccessControlManager.TestingPrivilegeType.INSERT_TABLE));
        try {
            t.lake()
                    .assertFails(
                            "ALTER TABLE not_to_be_optimized EXECUTE optimize",
                            StandardErrorCode.PERMISSION_DENIED,
                            "Cannot insert");
        } finally {
            rights.reset();
        }
    }
}
