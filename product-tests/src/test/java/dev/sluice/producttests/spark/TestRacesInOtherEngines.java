package dev.sluice.producttests.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.producttests.services.DeltaRs;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits that were reconciled with the winners of their races, as Spark and delta-rs read them. */
@Tag("services")
@ExtendWith(Engines.Shared.class)
final class TestRacesInOtherEngines {
    private static final String COLUMNS = "id, v, p";
    private static final String OPTIMIZE = "ALTER TABLE $table EXECUTE optimize";
    private static final int LAST_ID = 200;

    private final Engines engines;

    TestRacesInOtherEngines(Engines engines) {
        this.engines = engines;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rowsAndChangesAreReadAlike(boolean tracking) throws SQLException, IOException {
        try (SharedTable table = engines.table("raced_" + tracking);
                DeltaRs deltaRs = new DeltaRs(table.folder().resolveSibling("delta-rs-raced-" + tracking + ".log"))) {
            table.createInSluice(
                    "id int, v int, p int",
                    "partitioned_by = ARRAY['p']",
                    "deletion_vectors_enabled = true",
                    "extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['%s'])".formatted(tracking));
            table.sluice("INSERT INTO $table SELECT id, 0, 0 FROM UNNEST(sequence(1, %s)) s (id)".formatted(LAST_ID));
            table.sluice("INSERT INTO $table VALUES (-1, 0, 0), (-2, 0, 0)");
            String rowIds = "SELECT id, _metadata.row_id FROM $table";
            List<String> idsBefore = tracking ? table.spark(rowIds) : List.of();

            lose(table, "DELETE FROM $table WHERE id < 0", () -> table.querySluice(OPTIMIZE));
            lose(table, "UPDATE $table SET v = 1 WHERE id = 1", () -> {
                table.querySluice("UPDATE $table SET v = 2 WHERE id = 2");
                table.spark("UPDATE $table SET v = 3 WHERE id = 3");
            });
            lose(table, "UPDATE $table SET v = 4, p = 1 WHERE id = 4", () -> table.spark("OPTIMIZE $table"));
            int last = updateUntilACompactionLoses(table, 5);

            table.assertRows(
                    "count(*), sum(v), sum(p), count_if(id = v)",
                    "%s, %s, 1, %s".formatted(LAST_ID, last * (last + 1) / 2, last));
            assertThat(deltaRs.evaluate(table.folder(), "query('SELECT %s FROM t')".formatted(COLUMNS)))
                    .containsExactlyInAnyOrderElementsOf(table.sameRows(COLUMNS));
            table.assertChanges(COLUMNS, 3);
            String changes = "_commit_version, _change_type, " + COLUMNS;
            assertThat(deltaRs.evaluate(
                            table.folder(),
                            "pyarrow.table(table().load_cdf(starting_version=3).read_all()).select('%s'.split(', '))"
                                    .formatted(changes)))
                    .containsExactlyInAnyOrderElementsOf(table.sparkChanges(changes, 3));
            if (tracking) {
                assertThat(table.spark(rowIds)).hasSize(LAST_ID).isSubsetOf(idsBefore);
            }
        }
    }

    private static void lose(SharedTable table, String sql, Runnable winners) throws SQLException {
        try (Connection connection = table.connectToSluice();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.execute(sql.replace("$table", table.folder().getFileName().toString()));
            winners.run();
            connection.commit();
        }
    }

    /** A compaction cannot be held before its commit. Returns the last id that was updated. */
    private static int updateUntilACompactionLoses(SharedTable table, int firstId) throws IOException {
        for (int id = firstId; id <= LAST_ID; id++) {
            String update = "UPDATE $table SET v = id WHERE id = " + id;
            CompletableFuture<List<String>> updated =
                    CompletableFuture.supplyAsync(() -> table.querySluice(update), Thread::startVirtualThread);
            // Each round starts later, until the update's commit falls within the compaction.
            for (int pause = 0; pause < id % 4; pause++) {
                table.querySluice("SELECT 1");
            }
            table.querySluice(OPTIMIZE);
            updated.join();
            long version = Long.parseLong(table.querySluice("SELECT max(version) FROM \"$table$history\"")
                    .getFirst());
            if (Files.readAllLines(table.logFile(version, "json")).stream()
                    .anyMatch(line -> line.startsWith("{\"add\"")
                            && line.contains("\"dataChange\":false")
                            && line.contains("\"deletionVector\""))) {
                return id;
            }
        }
        throw new AssertionError("No compaction lost a race");
    }
}
