package dev.sluice.plugin.procedure.index;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import dev.sluice.plugin.testing.ObjectStore;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

final class TestIndexFaults {
    private static final String INDEXES = "bloom_filter_columns = ARRAY['a'], indexed_columns = ARRAY['b']";

    @Test
    void missingAndDamagedSegmentsCostOnlySpeedAndAreRebuilt() throws IOException {
        Lake lake = Lake.create();
        lake.run("CREATE TABLE t (a bigint, b bigint) WITH (%s)".formatted(INDEXES));
        Indexed table = new Indexed(lake, "t");
        List<Path> known = new ArrayList<>();
        for (int file = 0; file < 4; file++) {
            table.insert("id, id", 10, file, file + 1, 4);
            for (Path segment : table.segments().stream()
                    .filter(path -> !known.contains(path))
                    .toList()) {
                known.add(segment);
                byte[] bytes = Files.readAllBytes(segment);
                switch (file) {
                    case 0 -> Files.delete(segment);
                    case 1 -> Files.write(segment, Arrays.copyOf(bytes, bytes.length / 2));
                    case 2 -> {
                        Arrays.fill(bytes, 0, 20, (byte) 0);
                        Files.write(segment, bytes);
                    }
                    default -> Log.write(segment.resolveSibling("notes.txt"), "not a segment");
                }
            }
        }
        for (String column : List.of("a", "b")) {
            assertThat(table.pruned(column + " IN (12, 17, 22)", 3)).isEqualTo(1);
        }
        table.assertCoverage("('a', 'bloom', 3, 1, 4), ('b', 'sorted', 3, 1, 4)");
        table.alter("EXECUTE build_index");
        // The cut segment may be one that is still being written, so it waits for a vacuum.
        table.assertCoverage("('a', 'bloom', 2, 4, 4), ('b', 'sorted', 2, 4, 4)");
        assertThat(table.pruned("a = 22", 1)).isEqualTo(3);
        assertThat(table.pruned("b = 22", 1)).isEqualTo(3);
    }

    @Test
    void aFailingStoreFailsNeitherReadsNorWrites() {
        ObjectStore store = new ObjectStore();
        Queue<Location> indexRequests = new ConcurrentLinkedQueue<>();
        AtomicReference<Predicate<ObjectStore.Request>> failing = new AtomicReference<>(_ -> false);
        Lake lake = Lake.create(
                Map.of(),
                _ -> store.through(request -> {
                    if (isIndex(request)) {
                        indexRequests.add(request.location());
                    }
                    if (failing.get().test(request)) {
                        throw new IOException("The store is down");
                    }
                    return request.send().call();
                }));
        lake.run("CREATE TABLE t (a bigint, b bigint) WITH (location = 'memory:///t')");
        Indexed table = new Indexed(lake, "t").insert("id, id", 10, 0, 1, 4);
        assertThat(lake.metrics("SELECT b FROM t WHERE a = 4").getOrDefault("indexRequests", 0L))
                .isZero();
        assertThat(indexRequests).isEmpty();

        table.alter("SET PROPERTIES " + INDEXES);
        table.insert("id, id", 10, 1, 2, 4);
        failing.set(TestIndexFaults::isIndex);
        table.insert("id, id", 10, 2, 3, 4);
        assertThat(table.pruned("a = 14 AND b = 14", 1)).isZero();
        lake.assertFails(
                "ALTER TABLE t EXECUTE build_index", SLUICE_FILESYSTEM_ERROR, "Table s.t", "The store is down");
        failing.set(_ -> false);
        table.assertCoverage("('a', 'bloom', 1, 1, 3), ('b', 'sorted', 1, 1, 3)");

        // Another writer's change of the table wins while this one commits.
        failing.set(request -> {
            if (request.isCommit()) {
                failing.set(_ -> false);
                lake.reopen(Map.of(), _ -> store.direct()).run("ALTER TABLE t ADD COLUMN c int");
            }
            return false;
        });
        lake.assertFails("INSERT INTO t VALUES (3, 3)", TRANSACTION_CONFLICT, "s.t");
        table.assertCoverage("('a', 'bloom', 1, 1, 3), ('b', 'sorted', 1, 1, 3)");
    }

    @Test
    void aMergeDoesNotUndoAVacuumThatOvertakesIt() {
        ObjectStore store = new ObjectStore();
        AtomicReference<Runnable> beforeSegment = new AtomicReference<>(() -> {});
        Lake lake = Lake.create(
                Map.of(),
                _ -> store.through(request -> {
                    if (isIndex(request) && request.method().equals("create")) {
                        beforeSegment.getAndSet(() -> {}).run();
                    }
                    return request.send().call();
                }));
        Lake other = lake.reopen(Map.of("delta.vacuum.min-retention", "0s"), _ -> store.direct());
        lake.run("CREATE TABLE t (a bigint) WITH (location = 'memory:///t', indexed_columns = ARRAY['a'])");
        Indexed table = new Indexed(lake, "t").insert("id", 10, 0, 1, 2);
        long firstSegmentBytes = lake.count("SELECT size_bytes FROM \"t$indexes\"");
        table.insert("id", 10, 1, 2, 2);
        beforeSegment.set(() -> {
            other.run("DELETE FROM t WHERE a % 2 = 1");
            other.run("ALTER TABLE t EXECUTE vacuum(retention => '0s')");
        });
        table.alter("EXECUTE build_index");
        table.assertCoverage("('a', 'sorted', 1, 1, 1)");
        assertThat(lake.count("SELECT size_bytes FROM \"t$indexes\"")).isEqualTo(firstSegmentBytes);
    }

    private static boolean isIndex(ObjectStore.Request request) {
        return request.location().path().contains("_sluice/indexes");
    }
}
