package dev.sluice.plugin.procedure.load;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static dev.sluice.plugin.testing.PlainFiles.row;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import dev.sluice.plugin.testing.ObjectStore;
import dev.sluice.plugin.testing.PlainFiles;
import io.trino.filesystem.Location;
import io.trino.testing.MaterializedResult;
import io.trino.testing.TestingAccessControlManager;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

final class TestCopyInto {
    private static final Lake LAKE = Lake.create();
    private static final String ID = "optional int32 id;";

    @Test
    void loadsEachFileOnceByColumnName() throws IOException {
        LAKE.run("""
                CREATE TABLE once (id bigint NOT NULL, note varchar DEFAULT 'none', seen timestamp(6) with time zone, region varchar)
                WITH (partitioned_by = ARRAY['region'], column_mapping_mode = 'id', extra_properties = MAP(ARRAY['delta.setTransactionRetentionDuration'], ARRAY['interval 1 millisecond']))""");
        Path folder = Files.createDirectory(LAKE.root().resolve("once"));
        assertThat(load(LAKE, "once", folder, "")).containsExactly(0L, 0L, 0L, 0L);
        PlainFiles.write(
                folder.resolve("a.parquet"),
                "optional binary Region (STRING); optional int64 seen (TIMESTAMP(MICROS,true)); required int32 ID;",
                row("eu", 1L, 1),
                row(null, null, 2));
        PlainFiles.write(folder.resolve("region=a%3Ab/000000_0"), ID + "optional int32 note;", row(3, null));
        Log.write(folder.resolve("_SUCCESS"), "done");
        assertThat(load(
                        LAKE.reopen(Map.of("delta.timestamp-precision", "3")).with("max_split_size", "64B"),
                        "once",
                        folder,
                        ""))
                .containsExactly(2L, 3L, 0L, 0L);
        LAKE.assertRows(
                "TABLE once",
                "VALUES (BIGINT '1', 'none', TIMESTAMP '1970-01-01 00:00:00.000001 UTC', 'eu'), (2, 'none', NULL, NULL), (3, NULL, NULL, 'a:b')");

        // The record outlives the retention of txn actions, and does not depend on how the folder is spelt.
        LAKE.run("CALL system.checkpoint('s', 'once')");
        Log log = new Log(LAKE.folder("once"));
        log.deleteCommits(0, 0);
        Lake restarted = LAKE.reopen(Map.of());
        Path link = Files.createSymbolicLink(LAKE.root().resolve("link"), folder);
        assertThat(load(restarted, "once", link.resolve("region=a%3Ab"), "")).containsExactly(0L, 0L, 1L, 0L);
        assertThat(log.commit(2)).doesNotExist();

        PlainFiles.write(folder.resolve("a.parquet"), ID, row(9));
        for (int id = 4; id < 8; id++) {
            PlainFiles.write(folder.resolve("more/" + id), ID, row(id));
            assertThat(load(restarted, "once", folder, ", on_changed_file => 'skip'"))
                    .containsExactly(1L, 1L, id - 2L, 1L);
        }
        assertThat(load(restarted, "once", folder, ", force => true, pattern => '.*\\.parquet'"))
                .containsExactly(1L, 1L, 0L, 0L);
        assertThat(load(restarted, "once", folder, "")).containsExactly(0L, 0L, 6L, 0L);
        LAKE.assertRows("SELECT id FROM once", "VALUES BIGINT '1', 2, 3, 4, 5, 6, 7, 9");

        LAKE.run("CALL system.clone('s', 'once', 's', 'deep')");
        LAKE.run("CALL system.clone('s', 'once', 's', 'shallow', 'shallow')");
        assertThat(load(LAKE, "shallow", folder, "")).containsExactly(6L, 6L, 0L, 0L);

        Path newest = log.file(
                "_sluice/loads/load-%s.json.gz".formatted(log.action(6, "txn").get("version")));
        try (OutputStream output = new GZIPOutputStream(Files.newOutputStream(newest))) {
            output.write("{\"version\":3}".getBytes(UTF_8));
        }
        LAKE.assertFails(statement("once", folder, ""), SLUICE_UNSUPPORTED_FEATURE, "has version 3");
        Files.delete(newest);
        LAKE.assertFails(statement("once", folder, ""), SLUICE_MISSING_FILE, "record of loaded files");
        assertThat(load(LAKE, "deep", folder, "")).containsExactly(0L, 0L, 6L, 0L);
    }

    @Test
    void keepsTheRulesOfAnInsertAndLoadsAllOrNothing() throws IOException {
        LAKE.run(
                "CREATE TABLE template (id integer NOT NULL, serial bigint, doubled integer) WITH (partitioned_by = ARRAY['doubled'])");
        Log log = new Log(LAKE.root().resolve("rules"));
        Log.write(log.commit(0), Log.read(new Log(LAKE.folder("template")).commit(0)));
        log.edit(0, "protocol", protocol -> protocol.put("minWriterVersion", 6));
        log.edit(0, "metaData", metadata -> {
            ObjectNode schema = Log.json(metadata.get("schemaString").asText());
            ((ObjectNode) schema.at("/fields/1/metadata"))
                    .put("delta.identity.start", 10)
                    .put("delta.identity.step", 10);
            ((ObjectNode) schema.at("/fields/2/metadata")).put("delta.generationExpression", "id * 2");
            metadata.put("schemaString", schema.toString())
                    .withObjectProperty("configuration")
                    .put("delta.constraints.small", "id < 100");
        });
        LAKE.register("rules", log.table());
        Path folder = LAKE.root().resolve("for_rules");
        PlainFiles.write(folder.resolve("a"), ID, row(1), row(2));
        String load = statement("rules", folder, "");
        Path bad = folder.resolve("b");

        PlainFiles.write(bad, ID, row(100));
        LAKE.assertFails(load, CONSTRAINT_VIOLATION, "small");
        PlainFiles.write(bad, ID + "optional int32 doubled;", row(3, 7));
        LAKE.assertFails(load, CONSTRAINT_VIOLATION, "gives 6, not 7");
        PlainFiles.write(bad, ID + "optional int64 serial;", row(3, 7));
        LAKE.assertFails(load, CONSTRAINT_VIOLATION, "GENERATED ALWAYS");
        PlainFiles.write(bad, "optional binary id (STRING);", row("3"));
        LAKE.assertFails(load, SLUICE_BAD_DATA, "for_rules/b", "cannot be read as integer");
        Log.write(bad, "PAR1 and half a file");
        LAKE.assertFails(load, SLUICE_BAD_DATA, "for_rules/b");
        PlainFiles.write(bad, ID + "optional int32 other;", row(3, 7));
        LAKE.assertFails(load, SLUICE_BAD_DATA, "the table has no column other");
        String lenient = statement("rules", folder, ", ignore_extra_columns => true");
        LAKE.assertFails(lenient + " WHERE doubled = 2", NOT_SUPPORTED, "takes no WHERE");
        assertThatThrownBy(() -> LAKE.run(lenient + " WHERE id % 2 = 0")).hasMessageContaining("WHERE");
        assertThat(log.commit(1)).doesNotExist();

        LAKE.run(lenient);
        LAKE.run("INSERT INTO rules (id) VALUES 4");
        LAKE.assertRows(
                "SELECT array_sort(array_agg(serial)), sum(doubled) FROM rules",
                "VALUES (ARRAY[BIGINT '10', 20, 30, 40], BIGINT '20')");
    }

    @Test
    void racesAndLostRepliesLoadNothingTwice() throws IOException {
        ObjectStore store = new ObjectStore();
        AtomicReference<ObjectStore.Network> atCommit = new AtomicReference<>();
        Lake winner = Lake.create(Map.of(), files -> store.direct());
        Lake loser = winner.reopen(
                Map.of(),
                _ -> store.through(request -> {
                    ObjectStore.Network network = request.isCommit() ? atCommit.getAndSet(null) : null;
                    return network == null ? request.send().call() : network.carry(request);
                }));
        winner.run("CREATE TABLE t (id integer) WITH (location = 'memory:///t')");
        String load = "ALTER TABLE t EXECUTE copy_into('memory:///in', '%s')";
        Function<String, ObjectStore.Network> overtakenBy = pattern -> request -> {
            winner.run(load.formatted(pattern));
            return request.send().call();
        };
        for (int id = 1; id <= 7; id++) {
            store.direct()
                    .newOutputFile(Location.of("memory:///in/" + id))
                    .createOrOverwrite(
                            Files.readAllBytes(PlainFiles.write(winner.root().resolve("file"), ID, row(id))));
        }

        atCommit.set(overtakenBy.apply("[12]"));
        assertThat(metrics(loser.run(load.formatted("1")))).as("the same files").containsExactly(0L, 0L, 1L, 0L);
        atCommit.set(overtakenBy.apply("3"));
        assertThat(metrics(loser.run(load.formatted("4")))).as("other files").containsExactly(1L, 1L, 0L, 0L);
        atCommit.set(overtakenBy.apply("5"));
        loser.assertFails(load.formatted("[56]"), TRANSACTION_CONFLICT, "loaded 1 of the same 2 files");
        atCommit.set(request -> {
            request.send().call();
            throw new IOException("the reply was lost");
        });
        assertThat(metrics(loser.run(load.formatted(".")))).containsExactly(2L, 2L, 5L, 0L);
        assertThat(metrics(winner.run(load.formatted(".")))).containsExactly(0L, 0L, 7L, 0L);
        winner.assertRows("TABLE t", "VALUES 1, 2, 3, 4, 5, 6, 7");
        assertThat(store.dataFiles("memory:///t"))
                .as("the losers' files are gone")
                .hasSize((int) winner.count("SELECT count(*) FROM \"t$files\""));

        winner.run(
                "CREATE TABLE parts WITH (location = 'memory:///parts', partitioned_by = ARRAY['p']) AS SELECT 1 id, 1 p");
        winner.assertFails(
                "ALTER TABLE t EXECUTE copy_into('memory:///parts/p=1')",
                INVALID_PROCEDURE_ARGUMENT,
                "belongs to a Delta table");
    }

    @Test
    void dropsNoColumnThatDiffersOnlyInCase() {
        LAKE.run("CREATE TABLE cased (id integer)");
        Path folder = LAKE.root().resolve("cased");
        PlainFiles.write(folder.resolve("a"), "optional int32 ID;" + ID, row(1, 2));
        LAKE.assertFails(statement("cased", folder, ""), SLUICE_BAD_DATA, "cased/a", "no column ID");
        LAKE.run(statement("cased", folder, ", ignore_extra_columns => true"));
        LAKE.assertRows("TABLE cased", "VALUES 2");
    }

    @Test
    void anOptimizedWriteGathersTheRows() {
        Path folder = LAKE.root().resolve("scattered");
        for (int file = 0; file < 8; file++) {
            PlainFiles.write(folder.resolve("f" + file), ID + "optional int32 p;", row(file, 0), row(file, 1));
        }
        Lake scattering = LAKE.withSystem("use_preferred_write_partitioning", "false")
                .withSystem("scale_writers", "false")
                .withSystem("task_min_writer_count", "4")
                .withSystem("task_max_writer_count", "4");
        Map.of("whole", "", "parts", "'p'").forEach((table, partitioning) -> {
            LAKE.run("CREATE TABLE %s (id integer, p integer) WITH (optimize_write = true, partitioned_by = ARRAY[%s])"
                    .formatted(table, partitioning));
            assertThat(load(scattering, table, folder, "")).containsExactly(8L, 16L, 0L, 0L);
            assertThat(new Log(LAKE.folder(table)).actions(1, "add")).hasSize(partitioning.isEmpty() ? 1 : 2);
        });
    }

    @Test
    void readsOnlyWhatTheCallerMay() throws IOException {
        Path allowed = LAKE.root().resolve("landing");
        Path outside = PlainFiles.write(LAKE.root().resolve("landing_private/a"), ID, row(1))
                .getParent();
        LAKE.run("CREATE TABLE guarded (id integer)");
        LAKE.reopen(Map.of("delta.register-table-procedure.enabled", "false"))
                .assertFails(statement("guarded", outside, ""), PERMISSION_DENIED, "copy_into is disabled");
        Lake lake = LAKE.reopen(Map.of("delta.copy-into.allowed-locations", "file://" + allowed));
        lake.run(
                "CREATE TABLE secret WITH (location = 'file://%s/tables/secret', partitioned_by = ARRAY['p']) AS SELECT 1 id, 1 p"
                        .formatted(allowed));
        Files.createSymbolicLink(allowed.resolve("out"), LAKE.root());
        Files.createSymbolicLink(Files.createDirectory(allowed.resolve("links")).resolve("a"), outside.resolve("a"));

        Files.createSymbolicLink(
                Files.createDirectory(allowed.resolve("linked")).resolve("folder"), outside);
        lake.assertFails(statement("guarded", outside, ""), PERMISSION_DENIED, "is not in the catalog's");
        lake.assertFails(
                statement("guarded", allowed.resolve("out/landing_private"), ""),
                PERMISSION_DENIED,
                "is not in the catalog's");
        Map.of(
                        "../landing_private",
                        "'..'",
                        "links",
                        "symbolic link",
                        "tables",
                        "holds a Delta table",
                        "linked",
                        "symbolic link folder",
                        "tables/secret",
                        "holds a Delta table",
                        "tables/secret/p=1",
                        "belongs to a Delta table")
                .forEach((path, reason) -> lake.assertFails(
                        statement("guarded", allowed.resolve(path), ""), INVALID_PROCEDURE_ARGUMENT, reason));

        Path open = PlainFiles.write(allowed.resolve("open/a"), ID, row(2)).getParent();
        TestingAccessControlManager access = lake.trino().getAccessControl();
        try {
            access.deny(TestingAccessControlManager.privilege(
                    "guarded", TestingAccessControlManager.TestingPrivilegeType.CREATE_TABLE));
            LAKE.assertFails(statement("guarded", open, ""), PERMISSION_DENIED, "Cannot create table");
            lake.run(statement("guarded", open, ""));
            access.deny(TestingAccessControlManager.privilege(
                    "guarded", TestingAccessControlManager.TestingPrivilegeType.INSERT_TABLE));
            lake.assertFails(statement("guarded", open, ""), PERMISSION_DENIED, "Cannot insert");
        } finally {
            access.reset();
        }
        lake.assertRows("TABLE guarded", "VALUES 2");
    }

    private static String statement(String table, Path folder, String more) {
        return "ALTER TABLE %s EXECUTE copy_into(location => 'file://%s'%s)".formatted(table, folder, more);
    }

    private static List<Object> load(Lake lake, String table, Path folder, String more) {
        return metrics(lake.run(statement(table, folder, more)));
    }

    /** Files and rows loaded, files skipped, and those of them that have changed. */
    private static List<Object> metrics(MaterializedResult result) {
        Map<Object, Object> metrics = result.getMaterializedRows().stream()
                .collect(toImmutableMap(row -> row.getField(0), row -> row.getField(1)));
        return Stream.of("loaded_files", "loaded_rows", "skipped_files", "skipped_files_changed")
                .map(metrics::get)
                .toList();
    }
}
