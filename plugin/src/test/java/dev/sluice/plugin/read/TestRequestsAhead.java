package dev.sluice.plugin.read;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.ObjectStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Requests that must overlap are held until all of them have come, so a query that makes them in turn fails. */
final class TestRequestsAhead {
    private static final ObjectStore STORE = new ObjectStore();
    private static final Lake WRITER = Lake.create(Map.of(), _ -> STORE.direct());

    private final List<ObjectStore.Request> requests = new CopyOnWriteArrayList<>();
    private volatile Predicate<ObjectStore.Request> held = _ -> false;
    private volatile CountDownLatch together = new CountDownLatch(0);
    private final Lake lake = WRITER.reopen(
            Map.of("fs.cache.enabled", "false"),
            _ -> STORE.through(request -> {
                requests.add(request);
                if (held.test(request)) {
                    together.countDown();
                    assertThat(together.await(1, MINUTES))
                            .as("the requests overlap")
                            .isTrue();
                }
                return request.send().call();
            }));

    @Test
    void theLogsOfARepeatedJoinAreCheckedTogetherAndAfresh() {
        for (String table : List.of("a", "b", "c")) {
            WRITER.run("CREATE TABLE %s WITH (location = 'memory:///%s') AS SELECT 1 x".formatted(table, table));
        }
        String join = "SELECT * FROM a JOIN b USING (x) JOIN c USING (x)";
        lake.assertRows(join, "VALUES 1");
        lake.assertRows(join, "VALUES 1");

        overlap(3, TestRequestsAhead::isListing);
        lake.assertRows(join, "VALUES 1");
        assertThat(requests).filteredOn(TestRequestsAhead::isListing).hasSize(3);

        WRITER.run("ALTER TABLE b ADD COLUMN y int");
        WRITER.run("INSERT INTO b VALUES (1, 2)");
        WRITER.run("DROP TABLE c");
        WRITER.run("CREATE TABLE c WITH (location = 'memory:///elsewhere') AS SELECT 1 x, 3 z");
        lake.assertRows(join, "VALUES (1, NULL, 3), (1, 2, 3)");
    }

    @Test
    void statementsThatDifferAskForNoOtherTable() {
        for (String table : List.of("fact", "north", "south")) {
            WRITER.run("CREATE TABLE %s WITH (location = 'memory:///%s') AS SELECT 1 x".formatted(table, table));
        }
        for (int round = 0; round < 5; round++) {
            requests.clear();
            lake.run("SELECT * FROM fact, " + (round % 2 == 0 ? "north" : "south"));
            String other = round % 2 == 0 ? "south" : "north";
            assertThat(requests)
                    .isNotEmpty()
                    .noneMatch(request -> request.location().path().startsWith(other));
        }
    }

    @Test
    void tinyFilesAreFetchedAheadButNotForALimit() {
        WRITER.run("""
                CREATE TABLE tiny WITH (location = 'memory:///tiny', partitioned_by = ARRAY['p'])
                AS SELECT n x, n p FROM UNNEST(sequence(1, 12)) t (n)""");
        Lake combined = lake.with("min_splits_per_worker", "1");
        assertThat(combined.run("SELECT x FROM tiny LIMIT 1").getRowCount()).isEqualTo(1);
        assertThat(requests).filteredOn(TestRequestsAhead::isData).hasSize(1);

        // The first file is read alone.
        overlap(
                4,
                request -> isData(request)
                        && requests.stream().filter(TestRequestsAhead::isData).count() > 1);
        assertThat(combined.count("SELECT sum(x) FROM tiny")).isEqualTo(78);
        assertThat(requests).filteredOn(TestRequestsAhead::isData).hasSize(12);
    }

    @Test
    void distantColumnsAreFetchedTogetherWithoutACache() {
        WRITER.run("""
                CREATE TABLE wide WITH (location = 'memory:///wide')
                AS SELECT n x, sha512(to_big_endian_64(n)) filler, n % 7 y FROM TABLE(sequence(1, 30000)) t (n)""");
        assertThat(WRITER.count("SELECT count(*) FROM \"wide$files\"")).isEqualTo(1);

        overlap(
                2,
                request -> isData(request)
                        && requests.stream().filter(TestRequestsAhead::isData).count() > 1);
        lake.with("parquet_small_file_threshold", "0B")
                .assertRows(
                        "SELECT sum(x), sum(y) FROM wide",
                        "SELECT sum(n), sum(n % 7) FROM TABLE(sequence(1, 30000)) t (n)");
        assertThat(requests)
                .filteredOn(TestRequestsAhead::isData)
                .as("the footer and two columns")
                .hasSize(3);
    }

    private void overlap(int count, Predicate<ObjectStore.Request> which) {
        requests.clear();
        together = new CountDownLatch(count);
        held = which;
    }

    private static boolean isListing(ObjectStore.Request request) {
        return request.method().equals("listFilesStartingFrom");
    }

    private static boolean isData(ObjectStore.Request request) {
        return !request.location().path().contains("_delta_log");
    }
}
