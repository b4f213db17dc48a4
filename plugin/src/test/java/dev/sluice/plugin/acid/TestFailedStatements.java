package dev.sluice.plugin.acid;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_WRITE;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.log.storage.FileIds;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.ObjectStore;
import dev.sluice.plugin.transaction.PendingWrite;
import io.airlift.units.Duration;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.server.testing.TestingTrinoServer;
import io.trino.spi.QueryId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A statement that ends before its commit removes all of its own files and no others. */
final class TestFailedStatements {
    private static final Duration LIMIT = new Duration(15, TimeUnit.SECONDS);
    private static final ObjectStore STORE = new ObjectStore();
    private static final String FOREIGN_FILE = "/part-%s.parquet"
            .formatted(FileIds.of("a statement that still runs").next());

    /** Each branch of a union has its own writer. The second fails once the first has handed its file over. */
    @ParameterizedTest
    @ValueSource(strings = {"INSERT INTO $t", "CREATE OR REPLACE TABLE $t WITH (indexed_columns = ARRAY['id']) AS"})
    @Tag("slow")
    void filesOfFinishedWritersGo(String write) throws IOException {
        String table = "t" + write.length();
        String location = "memory:///" + table;
        Lake sound = Lake.create(Map.of(), _ -> STORE.direct());
        sound.run("CREATE TABLE %s WITH (location = '%s', indexed_columns = ARRAY['id']) AS SELECT BIGINT '1' id"
                .formatted(table, location));
        STORE.direct().newOutputFile(Location.of(location + FOREIGN_FILE)).createOrOverwrite(new byte[1]);
        Set<String> before = STORE.dataFiles(location);
        Set<Location> segmentsBefore = segments(location);
        AtomicInteger mostSegments = new AtomicInteger();

        String sql = write.replace("$t", table)
                + " SELECT nationkey id FROM tpch.tiny.nation UNION ALL SELECT regionkey FROM tpch.tiny.region";
        AtomicInteger files = new AtomicInteger();
        Lake failing = sound.reopen(
                Map.of(),
                _ -> STORE.through(request -> {
                    if (request.method().equals("create")
                            && request.location().path().endsWith(".parquet")
                            && files.incrementAndGet() > 1) {
                        // A writer that got no rows finishes too, so only the segment shows that it was the first.
                        assertEventually(
                                LIMIT, () -> assertThat(segments(location)).hasSizeGreaterThan(segmentsBefore.size()));
                        assertEventually(
                                LIMIT,
                                () -> assertThat(aWriterHasFinished(sound, sql)).isTrue());
                        mostSegments.accumulateAndGet(segments(location).size(), Math::max);
                        throw new IOException("disk is full");
                    }
                    return request.send().call();
                }));
        failing.withSystem("scale_writers", "false")
                .withSystem("redistribute_writes", "false")
                .with("extended_statistics_collect_on_write", "false")
                .assertFails(sql, SLUICE_BAD_WRITE, "disk is full");

        assertEventually(LIMIT, () -> assertThat(STORE.dataFiles(location)).isEqualTo(before));
        assertThat(mostSegments).hasValueGreaterThan(segmentsBefore.size());
        assertEventually(LIMIT, () -> assertThat(segments(location)).isEqualTo(segmentsBefore));
        assertThat(sound.value("TABLE " + table)).isEqualTo(1L);
    }

    private static Set<Location> segments(String table) throws IOException {
        Set<Location> segments = new HashSet<>();
        for (FileIterator files = STORE.direct().listFiles(Location.of(table + "/_delta_log/_sluice/indexes"));
                files.hasNext(); ) {
            segments.add(files.next().location());
        }
        return segments;
    }

    private static boolean aWriterHasFinished(Lake lake, String sql) {
        TestingTrinoServer server = lake.trino().getCoordinator();
        QueryId id = server.getQueryManager().getQueries().stream()
                .filter(query -> query.getQuery().equals(sql))
                .findAny()
                .orElseThrow()
                .getQueryId();
        return server.getTaskManager().getAllTaskInfo().stream()
                .filter(task -> task.taskStatus().taskId().queryId().equals(id))
                .flatMap(task -> task.stats().pipelines().stream())
                .flatMap(pipeline -> pipeline.getOperatorSummaries().stream())
                .anyMatch(operator ->
                        operator.getOperatorType().equals("TableWriterOperator") && operator.getOutputPositions() > 0);
    }

    /** Once a write is abandoned it cannot commit, and once it may have committed nothing is removed. */
    @Test
    void aWriteIsFinishedOrAbandonedAndNeverBoth() {
        List<String> steps = new ArrayList<>();
        PendingWrite abandoned = new PendingWrite();
        abandoned.ifAbandoned(() -> steps.add("removed"));
        abandoned.abandon();
        assertThatThrownBy(() -> abandoned.finish(() -> steps.add("committed too late")))
                .hasMessageContaining("already ended");

        PendingWrite finished = new PendingWrite();
        finished.ifAbandoned(() -> steps.add("removed too late"));
        finished.finish(() -> {
            finished.abandon();
            steps.add("committed");
        });
        finished.finish(() -> steps.add("committed again"));
        assertThat(steps).containsExactly("removed", "committed");
    }
}
