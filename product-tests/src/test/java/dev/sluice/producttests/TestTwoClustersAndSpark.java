package dev.sluice.producttests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.producttests.spark.Engines;
import dev.sluice.producttests.spark.HeldCommit;
import dev.sluice.producttests.spark.SharedTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Each cluster has a coordinator, a worker and a metastore of its own, so the three writers share only the table's
 * folder. It is on disk, since Spark does not commit to S3 by conditional writes. Spark's own commit there is a
 * rename that can replace a file, so it commits through the tests' log store, which links.
 */
@ExtendWith({Engines.Shared.class, Lake.Shared.class, Installation.Shared.class})
final class TestTwoClustersAndSpark {
    private static final int TRANSACTION_CONFLICT_CODE = 17;
    private static final int TURNS = 3;
    private static final int SPARK_ID = 1000;
    private static final String COUNT = "UPDATE $table SET counter = counter + 1 WHERE id = 0";

    private final AtomicInteger lastId = new AtomicInteger();
    private final AtomicInteger increments = new AtomicInteger();

    private record Cluster(Sql sql, String table) {
        long update(String statement) {
            return sql.update(statement.replace("$table", table));
        }
    }

    @Test
    void nobodyLosesAnothersWrite(Engines engines, Lake lake, Installation installation) throws IOException {
        SharedTable table = engines.table("three_writers");
        Sql first = new Sql(installation.coordinator());
        Sql second = new Sql(lake.cluster());
        String schema = second.newSchema(Lake.DISK);
        List<Cluster> clusters =
                List.of(new Cluster(first, first.newSchema("lake") + ".t"), new Cluster(second, schema + ".t"));
        clusters.getFirst().update("""
                CREATE TABLE $table (id, counter) WITH (location = 'file://%s', deletion_vectors_enabled = true,
                    checkpoint_interval = 5, bloom_filter_columns = ARRAY['id']) AS VALUES (0, 0), (-1, 0), (-2, 0)""".formatted(table.folder()));
        second.update("CALL %s.system.register_table('%s', 't', 'file://%s')"
                .formatted(Lake.DISK, schema.substring(Lake.DISK.length() + 1), table.folder()));

        // Spark's append comes after all that the clusters have committed since it started.
        HeldCommit append = HeldCommit.of(table, "INSERT INTO $table VALUES (%s, 0)".formatted(SPARK_ID));
        race(clusters).join();
        append.release();
        assertThat(append.failure()).isEmpty();

        // Its update of the row that they have changed does not.
        HeldCommit stale = HeldCommit.of(table, COUNT);
        race(clusters).join();
        stale.release();
        assertThat(stale.failure().orElseThrow()).containsPattern("Concurrent\\w+Exception");

        // All three try for the same versions.
        HeldCommit racing = HeldCommit.of(table, "INSERT INTO $table VALUES (%s, 0)".formatted(SPARK_ID + 1));
        CompletableFuture<Void> others = race(clusters);
        racing.release();
        others.join();
        assertThat(racing.failure()).isEmpty();

        clusters.getLast().update("ALTER TABLE $table EXECUTE optimize");
        table.spark(COUNT);
        increments.incrementAndGet();
        assertThat(clusters.getFirst().update("DELETE FROM $table WHERE id = -1"))
                .isOne();
        clusters.getLast().update("ALTER TABLE $table EXECUTE maintain");

        List<String> expected = Stream.of(
                        IntStream.of(-2), IntStream.rangeClosed(0, lastId.get()), IntStream.of(SPARK_ID, SPARK_ID + 1))
                .flatMapToInt(ids -> ids)
                .mapToObj(id -> id + ", " + (id == 0 ? increments.get() : 0))
                .toList();
        assertThat(table.spark("SELECT id, counter FROM $table ORDER BY id")).isEqualTo(expected);
        for (Cluster cluster : clusters) {
            String query = "SELECT format('%s, %s', id, counter) FROM " + cluster.table();
            assertThat(cluster.sql().column(query + " ORDER BY id")).isEqualTo(expected);
            assertThat(cluster.sql().column(query + " WHERE id = " + SPARK_ID)).containsExactly(SPARK_ID + ", 0");
        }
    }

    private CompletableFuture<Void> race(List<Cluster> clusters) {
        return CompletableFuture.allOf(clusters.stream()
                .map(cluster -> CompletableFuture.runAsync(() -> write(cluster), Thread::startVirtualThread))
                .toArray(CompletableFuture[]::new));
    }

    private void write(Cluster cluster) {
        for (int turn = 0; turn < TURNS; turn++) {
            assertThat(cluster.update("INSERT INTO $table VALUES (%s, 0)".formatted(lastId.incrementAndGet())))
                    .isOne();
            try {
                assertThat(cluster.update(COUNT)).isOne();
                increments.incrementAndGet();
            } catch (IllegalStateException e) {
                assertThat(((SQLException) e.getCause()).getErrorCode())
                        .as(e.getMessage())
                        .isEqualTo(TRANSACTION_CONFLICT_CODE);
            }
        }
    }
}
