package dev.sluice.plugin.procedure.clone;

import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.execution.QueryManager;
import io.trino.server.testing.TestingTrinoServer;
import io.trino.spi.QueryId;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** A cancelled {@code EXECUTE} stops, commits nothing and holds nothing back, and the next run completes it. */
final class TestCancelledProcedures {
    private static final Stores STORES = new Stores();
    private static final Lake LAKE = Lake.create(Map.of(), STORES);
    private static final String LOOKING_FOR_A_FILE = "exists file:.*parquet";

    @Test
    void aDeepCloneStopsCopyingAndResumes() {
        LAKE.run(
                "CREATE TABLE six WITH (partitioned_by = ARRAY['p']) AS SELECT p x, p FROM UNNEST(sequence(1, 6)) v(p)");
        String clone = "clone(target_schema => 's', target_table => 'copy', location => 'memory:///copy')";
        cancelAt("create memory:///copy/.*parquet", 1, "ALTER TABLE six EXECUTE " + clone);
        assertThat(STORES.take("createExclusive memory:///copy/_delta_log/\\d+\\.json"))
                .isZero();
        assertThat(STORES.objects().dataFiles("memory:///copy")).hasSize(2);
        LAKE.assertEmpty("SHOW TABLES LIKE 'copy'");

        assertThat(Folders.execute(LAKE, "six", clone)).containsEntry("num_copied_files", 4L);
        LAKE.assertRows(
                "SELECT x FROM copy UNION ALL SELECT -x FROM six",
                "VALUES BIGINT '1', 2, 3, 4, 5, 6, -1, -2, -3, -4, -5, -6");
    }

    @Test
    void aShallowCloneLeavesNoClaim() {
        Log source = createUpdated("source");
        String clone =
                "ALTER TABLE source EXECUTE clone(target_schema => 's', target_table => 'shallow', mode => 'shallow', version => 0, location => 'memory:///shallow')";
        // The file is looked for while the splits are planned, and again once it is claimed.
        for (int look = 0; look < 2; look++) {
            cancelAt(LOOKING_FOR_A_FILE, look, clone);
            assertThat(STORES.take("createExclusive memory:///shallow/.*")).isZero();
            assertThat(Folders.files(source.file("_sluice/clones"))).isEmpty();
        }
        LAKE.assertEmpty("SHOW TABLES LIKE 'shallow'");

        LAKE.run(clone);
        assertThat(Folders.vacuum(LAKE, "source")).isZero();
        LAKE.assertRows("TABLE shallow UNION ALL TABLE source", "VALUES 1, 2");
    }

    @Test
    void aRestoreLeavesNoClaim() {
        Log log = createUpdated("restored");
        String restore = "ALTER TABLE restored EXECUTE restore(version => 0)";
        cancelAt(LOOKING_FOR_A_FILE, 0, restore);
        assertThat(log.commit(2)).doesNotExist();
        assertThat(Folders.files(log.file("_sluice/clones"))).isEmpty();
        LAKE.assertRows("TABLE restored", "VALUES 2");

        LAKE.run(restore);
        LAKE.assertRows("TABLE restored UNION ALL SELECT * FROM restored FOR VERSION AS OF 1", "VALUES 1, 2");
    }

    private static Log createUpdated(String table) {
        LAKE.run("CREATE TABLE %s AS SELECT 1 x".formatted(table));
        LAKE.run("UPDATE %s SET x = 2".formatted(table));
        return new Log(LAKE.folder(table));
    }

    /** Cancels a statement while it makes a request, and returns once its tasks have ended. */
    private static void cancelAt(String request, int skip, String sql) {
        TestingTrinoServer server = LAKE.trino().getCoordinator();
        QueryManager queries = server.getQueryManager();
        CompletableFuture<QueryId> interrupted = new CompletableFuture<>();
        STORES.take("");
        STORES.before(request, skip, () -> {
            QueryId id = queries.getQueries().stream()
                    .filter(query ->
                            query.getQuery().equals(sql) && !query.getState().isDone())
                    .findAny()
                    .orElseThrow()
                    .getQueryId();
            queries.cancelQuery(id);
            try {
                new CountDownLatch(1).await(20, TimeUnit.SECONDS);
                interrupted.completeExceptionally(new AssertionError("The cancel did not reach the request"));
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
                interrupted.complete(id);
            }
        });
        assertThatThrownBy(() -> LAKE.run(sql)).hasMessageContaining("canceled");
        QueryId id = interrupted.join();
        assertEventually(() -> assertThat(server.getTaskManager().getAllTaskInfo())
                .filteredOn(task -> task.taskStatus().taskId().queryId().equals(id))
                .allMatch(task -> task.taskStatus().state().isDone()));
    }
}
