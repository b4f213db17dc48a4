package dev.sluice.plugin.procedure.maintain;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_WRITE;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.plugin.testing.FileTree;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import dev.sluice.plugin.testing.ObjectStore;
import dev.sluice.plugin.testing.PlainFiles;
import io.trino.spi.StandardErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class TestMaintain {
    private static final String ROWS = "SELECT * FROM UNNEST(sequence(%s, %s)) u (id)";

    @Test
    void healthLoadsATableThroughTheCache() {
        Lake lake = Lake.create(Map.of("fs.cache.enabled", "true"));
        lake.run("CREATE TABLE t WITH (indexed_columns = ARRAY['id']) AS " + ROWS.formatted(1, 10));
        lake.run("CALL system.flush_metadata_cache()");
        lake.assertRows(
                "SELECT files, unindexed_share, error FROM system.table_health", "VALUES (BIGINT '1', 0e0, NULL)");
    }

    @Test
    void healthNamesWhatIsDueAndMaintainDoesOnlyThat() throws IOException {
        Lake lake = Lake.create(Map.of("delta.vacuum.min-retention", "0s"));
        lake.run("""
                CREATE TABLE t WITH (deletion_vectors_enabled = true, checkpoint_interval = 100,
                extra_properties = MAP(ARRAY['delta.deletedFileRetentionDuration'], ARRAY['interval 0 seconds'])) AS\s""" + ROWS.formatted(1, 10));
        Path landing = lake.root().resolve("landing");
        String load = "ALTER TABLE t EXECUTE copy_into('file://%s')".formatted(landing);
        for (int id = 11; id <= 12; id++) {
            PlainFiles.write(landing.resolve("file" + id), "optional int64 id;", List.of(id));
            lake.run(load);
        }
        lake.run("DELETE FROM t WHERE id < 3");
        String health =
                "SELECT version, files, small_files, deleted_rows, log_tail, unclustered_share, unindexed_share, last_failure, statement, error FROM system.table_health";
        assertThat(lake.run(health).getMaterializedRows().getFirst().getFields())
                .containsExactly(
                        3L,
                        3L,
                        3L,
                        2L,
                        4L,
                        null,
                        null,
                        null,
                        "ALTER TABLE \"%s\".\"s\".\"t\" EXECUTE optimize".formatted(lake.catalog()),
                        null);

        assertThat(maintain(lake.reopen(Map.of("delta.maintain.max-compaction-size", "0B")), "t"))
                .doesNotContainKey("compacted_files");
        assertThat(maintain(lake, "t")).containsEntry("compacted_files", 3L).containsKey("vacuumed_files");
        long version = lake.count(
                "SELECT version FROM system.table_health WHERE statement IS NULL AND files = 1 AND deleted_rows = 0");
        assertThat(maintain(lake, "t")).isEmpty();
        Log log = new Log(lake.folder("t"));
        assertThat(log.commit(version + 1)).doesNotExist();

        // An interval that the log has already outgrown, without a commit that divides by it.
        lake.run("ALTER TABLE t SET PROPERTIES checkpoint_interval = " + version);
        assertThat(lake.value("SELECT statement FROM system.table_health"))
                .isEqualTo("CALL \"%s\".system.checkpoint('s', 't')".formatted(lake.catalog()));
        assertThat(maintain(lake, "t")).isEqualTo(Map.of("checkpoints_written", 1L));
        for (Path file : FileTree.files(log.file(""))
                .filter(path -> !path.toString().endsWith(".tmp"))
                .toList()) {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(40))));
        }
        assertThat(maintain(lake, "t")).containsOnlyKeys("deleted_log_files");
        assertThat(log.commit(version)).doesNotExist();
        assertThat(log.file("_sluice/loads").toFile().list())
                .as("the record's one segment that is still needed")
                .hasSize(1);
        lake.run(load);
        lake.reopen(Map.of()).assertRows("TABLE t", ROWS.formatted(3, 12));
    }

    @Test
    void goesPastBrokenAndForbiddenTablesAndShowsOnlyWhatTheCallerMaySee() throws IOException {
        Lake lake = Lake.create();
        for (String table : List.of("a_broken", "b_damaged", "c_forbidden", "d_hidden", "\"e'\"\"fine\"")) {
            lake.run("CREATE TABLE %s AS SELECT 1 id".formatted(table));
            lake.run("INSERT INTO %s VALUES 2".formatted(table));
        }
        lake.run("CREATE VIEW v AS SELECT 1 id");
        Log damaged = new Log(lake.folder("b_damaged"));
        Files.delete(
                damaged.table().resolve(damaged.action(1, "add").get("path").asText()));
        Log.write(new Log(lake.folder("a_broken")).commit(2), "{\"add\":");
        Path rules = Files.writeString(lake.root().resolve("rules.json"), """
                {"tables": [{"table": "d_hidden", "privileges": []}, {"table": "c_forbidden", "privileges": ["DELETE"]},
                            {"privileges": ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP"]}],
                 "schemas": [{"owner": false}], "procedures": [{"privileges": ["EXECUTE"]}]}""");
        Lake guarded = lake.reopen(Map.of("delta.security", "FILE", "security.config-file", rules.toString()));

        assertThatThrownBy(() -> guarded.run("CALL system.maintain('S')"))
                .hasMessageContainingAll(
                        "failed for 3 of 4 tables",
                        "s.a_broken: ",
                        "00002.json",
                        "s.b_damaged: ",
                        "is missing",
                        "s.c_forbidden: Access Denied")
                .hasMessageNotContaining("d_hidden");
        guarded.assertRows(
                "SELECT table_name, files, regexp_extract(error, '00002.json|Access Denied'), last_failure LIKE 'compaction: %is missing' FROM system.table_health WHERE schema_name = 's'",
                "VALUES ('a_broken', NULL, '00002.json', NULL), ('b_damaged', BIGINT '2', NULL, true), ('c_forbidden', NULL, 'Access Denied', NULL), ('e''\"fine', 1, NULL, NULL)");
        lake.assertRows(
                "SELECT files FROM system.table_health WHERE table_name IN ('c_forbidden', 'd_hidden')",
                "VALUES BIGINT '2', 2");
        for (String statement : List.of(
                "CALL system.maintain('s', 'c_forbidden')",
                "ALTER TABLE c_forbidden EXECUTE maintain",
                "CALL system.checkpoint('s', 'c_forbidden')")) {
            guarded.assertFails(statement, PERMISSION_DENIED, "c_forbidden");
        }
        lake.assertFails("CALL system.maintain('nowhere')", StandardErrorCode.NOT_FOUND, "nowhere");
        lake.assertFails("CALL system.checkpoint('s', 'v')", StandardErrorCode.NOT_FOUND, "s.v");
        lake.assertFails("CALL system.maintain('s', '')", INVALID_PROCEDURE_ARGUMENT, "table_name");

        String statement = "SELECT statement FROM system.table_health WHERE table_name LIKE 'e%'";
        lake.run("ALTER TABLE \"e'\"\"fine\" SET PROPERTIES bloom_filter_columns = ARRAY['id']");
        assertThat(lake.value(statement.replace("statement", "unindexed_share")))
                .isEqualTo(1.0);
        lake.run((String) lake.value(statement));
        assertThat(lake.value(statement)).isNull();
    }

    @Test
    void aFailedCheckpointIsShownUntilOneSucceeds() {
        ObjectStore store = new ObjectStore();
        AtomicBoolean full = new AtomicBoolean(true);
        Lake lake = Lake.create(
                Map.of(),
                _ -> store.through(request -> {
                    if (full.get()
                            && request.method().equals("create")
                            && request.location().fileName().contains(".checkpoint")) {
                        throw new IOException("the store is full");
                    }
                    return request.send().call();
                }));
        lake.run("CREATE TABLE t (id integer) WITH (location = 'memory:///t', checkpoint_interval = 1)");
        lake.run("INSERT INTO t VALUES 1");
        String checkpoint = "CALL system.checkpoint('s', 't')";
        lake.assertFails(checkpoint, SLUICE_BAD_WRITE, "Table s.t", "the store is full");
        String health =
                "SELECT log_tail, last_failure LIKE 'checkpoint: %the store is full', last_failure_time IS NULL FROM system.table_health";
        lake.assertRows(health, "VALUES (BIGINT '2', true, false)");
        full.set(false);
        lake.run(checkpoint);
        lake.assertRows(health, "VALUES (BIGINT '0', NULL, true)");
        full.set(true);
        lake.run(checkpoint);
    }

    @Test
    void theExecuteFormCanBeCancelled() throws InterruptedException {
        ObjectStore store = new ObjectStore();
        Lake lake = Lake.create(Map.of(), _ -> store.direct());
        lake.run("CREATE TABLE t WITH (location = 'memory:///t') AS SELECT 1 id");
        lake.run("INSERT INTO t VALUES 2");
        CountDownLatch reading = new CountDownLatch(1);
        CountDownLatch cancelled = new CountDownLatch(1);
        Lake slow = lake.reopen(
                Map.of(),
                _ -> store.through(request -> {
                    if (request.method().equals("newInput")
                            && !request.location().path().contains("_delta_log")) {
                        reading.countDown();
                        Uninterruptibles.awaitUninterruptibly(cancelled);
                    }
                    return request.send().call();
                }));
        String statement = "ALTER TABLE t EXECUTE maintain -- to be cancelled";
        CompletableFuture<?> run = CompletableFuture.runAsync(
                () -> slow.run(statement), task -> Thread.ofPlatform().start(task));
        assertThat(reading.await(30, TimeUnit.SECONDS)).isTrue();
        var queries = lake.trino().getCoordinator().getQueryManager();
        queries.getQueries().stream()
                .filter(query -> query.getQuery().equals(statement))
                .forEach(query -> queries.cancelQuery(query.getQueryId()));
        assertThatThrownBy(run::join).hasMessageContaining("cancel");
        assertEventually(() -> assertThat(Thread.getAllStackTraces().entrySet())
                .filteredOn(thread -> Stream.of(thread.getValue())
                        .anyMatch(frame -> frame.getClassName().equals(Maintenance.class.getName())))
                .allMatch(thread -> thread.getKey().isInterrupted()));
        cancelled.countDown();

        // This waits for its turn, and finds the work undone.
        assertThat(maintain(slow, "t")).containsEntry("compacted_files", 2L);
    }

    /** The metrics that are not zero. */
    private static Map<Object, Object> maintain(Lake lake, String table) {
        return lake.run("ALTER TABLE %s EXECUTE maintain".formatted(table)).getMaterializedRows().stream()
                .filter(row -> !row.getField(1).equals(0L))
                .collect(toImmutableMap(row -> row.getField(0), row -> row.getField(1)));
    }
}
