package dev.sluice.producttests.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.producttests.services.DeltaRs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What JDBC commits with auto-commit off, as Spark and delta-rs read it. */
@Tag("services")
@ExtendWith(Engines.Shared.class)
final class TestTransactionsInOtherEngines {
    private final Engines engines;

    TestTransactionsInOtherEngines(Engines engines) {
        this.engines = engines;
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, true"})
    void rowsAndChangesAreReadAlike(boolean vectors, boolean tracking) throws SQLException, IOException {
        try (SharedTable table = engines.table("staged_" + vectors);
                DeltaRs deltaRs = new DeltaRs(table.folder().resolveSibling("delta-rs-" + vectors + ".log"))) {
            table.createInSluice(
                    "id int, v int, p int",
                    "partitioned_by = ARRAY['p']",
                    "deletion_vectors_enabled = " + vectors,
                    "extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['%s'])".formatted(tracking));
            table.sluice("INSERT INTO $table VALUES (1, 0, 0), (2, 0, 0), (3, 0, 0), (4, 0, 1), (5, 0, 2)");
            String rowIds = "SELECT id, _metadata.row_id FROM $table WHERE id IN (1, 3) ORDER BY id";
            List<String> idsBefore = tracking ? table.spark(rowIds) : List.of();

            try (Connection connection = table.connectToSluice()) {
                connection.setAutoCommit(false);
                run(connection, table, "TRUNCATE TABLE $table");
                connection.rollback();
                run(
                        connection,
                        table,
                        "UPDATE $table SET v = 1 WHERE id IN (1, 2)",
                        "INSERT INTO $table VALUES (6, 0, 0), (7, 0, 0), (8, 0, 3)",
                        "DELETE FROM $table WHERE p = 1",
                        """
                        MERGE INTO $table t USING (VALUES 1, 2, 6, 7, 9) s (id) ON t.id = s.id
                        WHEN MATCHED AND s.id IN (2, 7) THEN DELETE
                        WHEN MATCHED THEN UPDATE SET v = v + 1
                        WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0, 2)""");
                connection.commit();
                run(
                        connection,
                        table,
                        "DELETE FROM $table WHERE p = 3",
                        "SET SESSION %s.insert_existing_partitions_behavior = 'OVERWRITE'"
                                .formatted(connection.getCatalog()),
                        "INSERT INTO $table VALUES (10, 0, 2)");
                connection.commit();
            }

            String[] rows = {"1, 2, 0", "3, 0, 0", "6, 1, 0", "10, 0, 2"};
            table.assertRows("id, v, p", rows);
            assertThat(deltaRs.evaluate(table.folder(), "query('SELECT id, v, p FROM t')"))
                    .containsExactlyInAnyOrder(rows);

            String columns = "_commit_version, _change_type, id, v, p";
            String[] changes = {
                "2, update_preimage, 1, 0, 0",
                "2, update_postimage, 1, 2, 0",
                "2, delete, 2, 0, 0",
                "2, delete, 4, 0, 1",
                "2, insert, 6, 1, 0",
                "2, insert, 8, 0, 3",
                "2, insert, 9, 0, 2",
                "3, delete, 5, 0, 2",
                "3, delete, 8, 0, 3",
                "3, delete, 9, 0, 2",
                "3, insert, 10, 0, 2"
            };
            table.assertChanges("id, v, p", 2);
            assertThat(table.sparkChanges(columns, 2)).containsExactlyInAnyOrder(changes);
            assertThat(deltaRs.evaluate(
                            table.folder(),
                            "pyarrow.table(table().load_cdf(starting_version=2).read_all()).select('%s'.split(', '))"
                                    .formatted(columns)))
                    .containsExactlyInAnyOrder(changes);

            if (tracking) {
                assertThat(table.spark(rowIds)).isEqualTo(idsBefore);
                assertThat(table.spark("SELECT id, _metadata.row_commit_version FROM $table"))
                        .containsExactlyInAnyOrder("1, 2", "3, 1", "6, 2", "10, 3");
                assertThat(table.spark("SELECT _metadata.row_id FROM $table")).doesNotHaveDuplicates();
            }
        }
    }

    @Test
    @Tag("slowest")
    void aBatchOfInsertsIsOneCommitOfOneFile() throws SQLException, IOException {
        try (SharedTable table = engines.table("batch")) {
            table.createInSluice("id int");
            try (Connection connection = table.connectToSluice();
                    PreparedStatement insert =
                            connection.prepareStatement(named(table, "INSERT INTO $table VALUES ?"))) {
                connection.setAutoCommit(false);
                for (int id = 1; id <= 1000; id++) {
                    insert.setInt(1, id);
                    insert.addBatch();
                }
                insert.executeBatch();
                connection.commit();
            }

            table.assertRows("count(*), sum(id)", "1000, 500500");
            assertThat(table.querySluice("SELECT max(version) FROM \"$table$history\""))
                    .containsExactly("1");
            try (Stream<Path> files = Files.list(table.folder())) {
                assertThat(files.filter(Files::isRegularFile)).hasSize(1);
            }
        }
    }

    private static void run(Connection connection, SharedTable table, String... statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(named(table, sql));
            }
        }
    }

    private static String named(SharedTable table, String sql) {
        return sql.replace("$table", table.folder().getFileName().toString());
    }
}
