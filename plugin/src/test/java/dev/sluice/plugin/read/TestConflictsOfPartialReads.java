package dev.sluice.plugin.read;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.ObjectStore;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** A file that a statement did not have to open has been read all the same, if another commit could change the result. */
final class TestConflictsOfPartialReads {
    private static final ObjectStore STORE = new ObjectStore();
    private static final AtomicReference<Runnable> BEFORE_COMMIT = new AtomicReference<>(() -> {});
    private static final Lake WINNER = Lake.create(Map.of(), _ -> STORE.direct());
    private static final Lake LOSER = WINNER.reopen(
            Map.of(),
            _ -> STORE.through(request -> {
                if (request.isCommit()) {
                    BEFORE_COMMIT.getAndSet(() -> {}).run();
                }
                return request.send().call();
            }));

    @Test
    void theWholePredicateCountsAsRead() {
        WINNER.run("""
                CREATE TABLE t (id, p) WITH (location = 'memory:///partial', partitioned_by = ARRAY['p'],
                    extra_properties = MAP(ARRAY['delta.isolationLevel'], ARRAY['Serializable']))
                AS SELECT CAST(n AS integer), CAST(n AS integer) FROM UNNEST(sequence(1, 6)) t (n)""");
        assertConflict("SELECT * FROM t ORDER BY id DESC LIMIT 1", "DELETE FROM t WHERE p = 1", "removed a file");
        assertConflict("SELECT * FROM t LIMIT 1", "INSERT INTO t VALUES (7, 7)", "added rows");
        assertConflict("SELECT max(id), 0 FROM t", "DELETE FROM t WHERE p = 2", "removed a file");
        assertConflict("SELECT max(id), 0 FROM t WHERE p % 2 = 0", "INSERT INTO t VALUES (8, 8)", "added rows");
    }

    private static void assertConflict(String query, String winner, String reason) {
        BEFORE_COMMIT.set(() -> WINNER.run(winner));
        LOSER.assertFails("INSERT INTO t " + query, TRANSACTION_CONFLICT, reason);
    }
}
