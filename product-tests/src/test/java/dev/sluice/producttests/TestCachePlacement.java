package dev.sluice.producttests;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Streams;
import com.google.common.io.Closer;
import dev.sluice.server.BuildOutput;
import dev.sluice.server.S3Server;
import dev.sluice.server.TrinoProcess;
import io.trino.jdbc.TrinoResultSet;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * A coordinator and three workers, each reaching S3 through a relay that counts its requests. The steps build on each
 * other, since starting the cluster costs more than all of them.
 */
@Tag("slow")
@Tag("slowest")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class TestCachePlacement {
    private static final int WORKERS = 3;
    private static final int MANY_FILES = 500;
    private static final int FEW_FILES = 150;
    private static final long ROWS = 15_000;
    /** Trino's scheduler keeps its list of nodes for five seconds. */
    private static final Duration NODE_LIST_AGE = Duration.ofMillis(5_500);

    private final Closer servers = Closer.create();
    private final List<Worker> workers = new ArrayList<>();
    private TrinoProcess coordinator;
    private Sql sql;
    private Object expected;
    private Set<Fetch> shareOfLastWorker;

    private record Worker(TrinoProcess process, S3Relay relay) {
        List<Fetch> takeFetches() {
            return relay.takeRequests().stream()
                    .filter(request ->
                            request.method().equals("GET") && request.path().endsWith(".parquet"))
                    .map(request -> new Fetch(request.path(), request.range()))
                    .toList();
        }
    }

    private record Fetch(String file, String range) {}

    @BeforeAll
    void startCluster(@TempDir Path directory) throws Exception {
        S3Server s3 = S3Server.start(directory.resolve("s3"));
        servers.register(s3::close);
        coordinator = node(directory, "coordinator", s3, s3.endpoint().toString())
                .config("node-scheduler.include-coordinator", "false")
                .config("node-scheduler.max-splits-per-node", "4")
                .config("node-scheduler.min-pending-splits-per-task", "1")
                .config("node-scheduler.max-adjusted-pending-splits-per-task", "1")
                .launch();
        servers.register(coordinator::close);
        for (int number = 0; number < WORKERS; number++) {
            S3Relay relay = new S3Relay(s3.endpoint());
            servers.register(relay::close);
            TrinoProcess process = node(directory, "worker" + number, s3, relay.endpoint())
                    .workerOf(coordinator)
                    .config("task.max-worker-threads", "2")
                    .config("task.min-drivers", "2")
                    .config("task.min-drivers-per-task", "1")
                    .launch();
            servers.register(process::close);
            workers.add(new Worker(process, relay));
        }
        workers.forEach(worker -> worker.process().awaitReady());
        sql = new Sql(coordinator);
        sql.update("CREATE SCHEMA lake.s WITH (location = '%s')".formatted(s3.location("s")));
        createTable("many", MANY_FILES);
        createTable("few", FEW_FILES);
        expected = sql.value("SELECT checksum(comment) FROM tpch.tiny.orders");
        workers.forEach(Worker::takeFetches);
    }

    @AfterAll
    void stopCluster() throws IOException {
        servers.close();
    }

    @Test
    @Order(1)
    void slowWorkerShedsSplitsAndNoRangeIsFetchedMoreThanTwice() {
        S3Relay slow = workers.getFirst().relay();
        slow.delayEachRequest(Duration.ofSeconds(2));
        long splits = scan("many");
        slow.delayEachRequest(Duration.ZERO);
        List<List<Fetch>> first = workers.stream().map(Worker::takeFetches).toList();

        assertThat(splits).isGreaterThanOrEqualTo(MANY_FILES);
        assertThat(files(Iterables.concat(first))).hasSize(MANY_FILES);
        assertThat(files(first.getFirst())).isNotEmpty().hasSizeLessThan(MANY_FILES / WORKERS / 2);

        Multiset<Fetch> fetches = HashMultiset.create(Iterables.concat(first));
        for (int run = 0; run < 4; run++) {
            scan("many");
            fetches.addAll(takeFetches());
        }
        assertThat(fetches.entrySet())
                .allSatisfy(fetch -> assertThat(fetch.getCount()).isLessThanOrEqualTo(2));
    }

    @Test
    @Order(2)
    void warmQueryFetchesNoData() throws InterruptedException {
        coordinator.restartWith(Map.of("node-scheduler.cache-preferred-hosts-count", "1"));
        awaitWorkers(WORKERS);
        scan("few");
        shareOfLastWorker = Set.copyOf(workers.getLast().takeFetches());
        assertThat(files(Iterables.concat(shareOfLastWorker, takeFetches()))).hasSize(FEW_FILES);

        scan("few");
        assertThat(takeFetches()).isEmpty();
    }

    @Test
    @Order(3)
    void restartedWorkerStillHasItsData() throws InterruptedException {
        await("SELECT sum(pending_bytes) FROM lake.system.cache_stats", 0);
        TrinoProcess worker = workers.getLast().process();
        worker.kill();
        worker.restart();
        awaitWorkers(WORKERS);

        scan("few");
        assertThat(takeFetches()).isEmpty();
        assertThat((Long)
                        sql.value("SELECT min(hits) FROM lake.system.cache_stats WHERE tier = 'disk' AND node_id = '%s'"
                                .formatted(worker.nodeId())))
                .isPositive();
    }

    @Test
    @Order(4)
    void onlyTheShareOfALostWorkerIsFetchedAgain() throws InterruptedException {
        workers.getLast().process().kill();
        awaitWorkers(WORKERS - 1);

        scan("few");
        // About a third: tiny files share 64 keys, which hash to the workers by their random ids.
        assertThat(files(shareOfLastWorker)).hasSizeBetween(FEW_FILES / 12, FEW_FILES * 5 / 8);
        assertThat(takeFetches()).containsExactlyInAnyOrderElementsOf(shareOfLastWorker);
    }

    private static TrinoProcess.Builder node(Path directory, String name, S3Server s3, String endpoint) {
        Map<String, String> catalog = new HashMap<>(s3.catalogProperties());
        catalog.put("s3.endpoint", endpoint);
        catalog.put("connector.name", "sluice");
        catalog.put("hive.metastore", "file");
        catalog.put("hive.metastore.catalog.dir", s3.location("metastore"));
        catalog.put("fs.cache.enabled", "true");
        catalog.put("fs.cache.directories", directory.resolve(name + "-cache").toString());
        catalog.put("fs.cache.max-sizes", "1GB");
        catalog.put("delta.max-partitions-per-writer", Integer.toString(MANY_FILES));
        // Each of the tiny files stands for a large one.
        catalog.put("delta.minimum-assigned-split-weight", "1");
        catalog.put("delta.max-files-per-split", "1");
        return TrinoProcess.builder(directory.resolve(name))
                .plugin(BuildOutput.pluginZip())
                .catalog("tpch", Map.of("connector.name", "tpch"))
                .catalog("lake", catalog);
    }

    private void createTable(String name, int files) {
        assertThat(sql.update(
                        "CREATE TABLE lake.s.%s WITH (partitioned_by = ARRAY['part']) AS SELECT comment, row_number() OVER () %% %s AS part FROM tpch.tiny.orders"
                                .formatted(name, files)))
                .isEqualTo(ROWS);
    }

    /** Checks the answer, and returns the number of splits. */
    private long scan(String table) {
        try (Connection connection = coordinator.connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery("SELECT checksum(comment) FROM lake.s." + table)) {
            assertThat(result.next()).isTrue();
            assertThat(result.getObject(1)).isEqualTo(expected);
            assertThat(result.next()).isFalse();
            return result.unwrap(TrinoResultSet.class).getStats().getTotalSplits();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private List<Fetch> takeFetches() {
        return workers.stream().flatMap(worker -> worker.takeFetches().stream()).toList();
    }

    private static Set<String> files(Iterable<Fetch> fetches) {
        return Streams.stream(fetches).map(Fetch::file).collect(toImmutableSet());
    }

    private void awaitWorkers(int count) throws InterruptedException {
        await("SELECT count(*) FROM system.runtime.nodes WHERE state = 'active' AND NOT coordinator", count);
        Thread.sleep(NODE_LIST_AGE);
    }

    private void await(String query, long value) throws InterruptedException {
        for (int attempt = 0; !soonGives(query, value); attempt++) {
            assertThat(attempt).as("attempts until %s gives %s", query, value).isLessThan(100);
            Thread.sleep(Duration.ofMillis(500));
        }
    }

    /** Until the coordinator misses a dead worker, a query may be sent there and hang. */
    private boolean soonGives(String query, long value) {
        try (Connection connection = coordinator.connect();
                Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(4);
            ResultSet result = statement.executeQuery(query);
            return result.next() && result.getLong(1) == value;
        } catch (SQLException _) {
            return false;
        }
    }
}
