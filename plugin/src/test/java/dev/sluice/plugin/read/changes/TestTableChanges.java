package dev.sluice.plugin.read.changes;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_VERSION_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.spi.StandardErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

final class TestTableChanges {
    private static final Lake LAKE = Lake.create();

    private static String changes(String table, String range) {
        return "SELECT id, _change_type, CAST(_commit_version AS integer) FROM TABLE(system.table_changes('s', '%s'%s))"
                .formatted(table, range);
    }

    private static Log withFeed(String table, String rows) {
        LAKE.run("CREATE TABLE %s WITH (change_data_feed_enabled = true) AS SELECT * FROM (VALUES %s) t(id)"
                .formatted(table, rows));
        return new Log(LAKE.folder(table));
    }

    private static ObjectNode remove(ObjectNode add) {
        return Log.line("remove", add.deepCopy().retain("path", "dataChange", "deletionVector"));
    }

    @Test
    void tailsAppendsWithoutTheFeed() throws IOException {
        LAKE.run("CREATE TABLE tailed AS SELECT 1 id");
        LAKE.run("INSERT INTO tailed VALUES 2");
        LAKE.run("INSERT INTO tailed VALUES 3");
        LAKE.assertRows(changes("tailed", ""), "VALUES (1, 'insert', 0), (2, 'insert', 1), (3, 'insert', 2)");
        LAKE.assertRows(changes("tailed", ", 0, 1"), "VALUES (2, 'insert', 1)");
        LAKE.assertRows(changes("tailed", ", NULL, 0"), "VALUES (1, 'insert', 0)");
        LAKE.assertEmpty(changes("tailed", ", 2"));
        LAKE.assertRows(
                "SELECT _commit_timestamp FROM TABLE(system.table_changes(schema_name => 's', table_name => 'tailed', since_version => 1))",
                "VALUES from_unixtime(%s / 1000e0, 'UTC')"
                        .formatted(Files.getLastModifiedTime(new Log(LAKE.folder("tailed")).commit(2))
                                .toMillis()));
        LAKE.assertFails(changes("tailed", ", -1"), INVALID_FUNCTION_ARGUMENT, "since_version is -1");
        LAKE.assertFails(changes("tailed", ", 0, 3"), INVALID_FUNCTION_ARGUMENT, "until_version is 3");
        LAKE.assertFails(changes("tailed", ", 2, 1"), INVALID_FUNCTION_ARGUMENT, "before since_version");
        LAKE.assertFails(changes("absent", ""), StandardErrorCode.TABLE_NOT_FOUND, "absent");

        Log log = new Log(LAKE.folder("tailed"));
        log.writeCommit(3, remove(log.action(0, "add")));
        LAKE.run("INSERT INTO tailed VALUES 4");
        LAKE.assertFails(changes("tailed", ", 1"), NOT_SUPPORTED, "Version 3", "feed was off");
        LAKE.assertRows(changes("tailed", ", 3"), "VALUES (4, 'insert', 4)");
    }

    @Test
    void changeFilesReplaceAddsAndRemoves() throws IOException {
        Log log = withFeed("recorded", "1, 2");
        LAKE.run(
                "CREATE TABLE images AS SELECT * FROM (VALUES (1, 'update_preimage'), (9, 'update_postimage')) t(id, _change_type)");
        Log images = new Log(LAKE.folder("images"));
        ObjectNode changeFile = images.action(0, "add");
        Files.copy(
                images.table().resolve(changeFile.path("path").asText()),
                Files.createDirectory(log.table().resolve("_change_data")).resolve("c.parquet"));
        ObjectNode add = log.action(0, "add");
        log.writeCommit(1, remove(add), Log.line("cdc", changeFile.put("path", "_change_data/c.parquet")));
        LAKE.assertRows(changes("recorded", ", 0"), "VALUES (1, 'update_preimage', 1), (9, 'update_postimage', 1)");
        LAKE.assertFails(changes("images", ""), NOT_SUPPORTED, "_change_type");

        log.delete(log.table().resolve("_change_data/c.parquet"));
        LAKE.assertFails(changes("recorded", ""), SLUICE_MISSING_FILE, "c.parquet");
    }

    @Test
    void anActionThatACommitRepeatsCountsOnce() throws IOException {
        Log log = withFeed("repeated", "1, 2");
        ObjectNode add = log.action(0, "add");
        Files.copy(log.table().resolve(add.path("path").asText()), log.table().resolve("a"));
        ObjectNode copy = add.deepCopy().put("path", "a");
        log.writeCommit(
                1, Log.line("add", copy), Log.line("add", copy.deepCopy().put("path", "%61")));
        log.writeCommit(2, remove(copy), remove(copy));
        LAKE.run("CREATE TABLE image AS SELECT 9 id, 'insert' _change_type");
        Log image = new Log(LAKE.folder("image"));
        ObjectNode changeFile = image.action(0, "add");
        Files.copy(
                image.table().resolve(changeFile.path("path").asText()),
                log.table().resolve("c"));
        log.writeCommit(3, Log.line("cdc", changeFile.put("path", "c")), Log.line("cdc", changeFile));
        LAKE.assertRows(
                changes("repeated", ", 0"),
                "VALUES (1, 'insert', 1), (2, 'insert', 1), (1, 'delete', 2), (2, 'delete', 2), (9, 'insert', 3)");
    }

    @Test
    void onlyWhatChangesTheLiveFilesIsAChange() {
        Log log = withFeed("again", "0, 1, 2");
        ObjectNode whole = log.action(0, "add");
        ObjectNode less = without(whole, 0);
        log.writeCommit(1, Log.line("add", whole));
        // An add replaces the live entry of its path, and a remove with another vector does not end it.
        log.writeCommit(2, Log.line("add", less));
        log.writeCommit(3, remove(whole));
        log.writeCommit(4, remove(less));
        log.writeCommit(5, remove(less));
        log.writeCommit(6, Log.line("add", less));
        log.writeCommit(7, Log.line("add", less));
        String all =
                "SELECT * FROM (VALUES (0, 'delete', 2), (1, 'delete', 4), (2, 'delete', 4), (1, 'insert', 6), (2, 'insert', 6)) t(id, kind, version)";
        LAKE.assertRows(changes("again", ", 0"), all);
        for (int version = 1; version <= 7; version++) {
            LAKE.assertRows(
                    changes("again", ", %s, %s".formatted(version - 1, version)), all + " WHERE version = " + version);
        }
    }

    @Test
    void rearrangedFilesAndEmptyMergesChangeNothing() throws IOException {
        Log log = withFeed("moved", "1, 2");
        ObjectNode add = log.action(0, "add");
        for (String copy : List.of("a", "b")) {
            Files.copy(
                    log.table().resolve(add.path("path").asText()), log.table().resolve(copy));
        }
        log.writeCommit(
                1,
                remove(add.put("dataChange", false)),
                Log.line("add", add.deepCopy().put("path", "a")));
        log.writeCommit(
                2,
                remove(add.put("dataChange", true).put("path", "a")),
                Log.line("add", add.put("path", "b")),
                "{\"commitInfo\":{\"operation\":\"MERGE\",\"operationMetrics\":{\"numTargetRowsInserted\":\"0\",\"numTargetRowsUpdated\":\"0\",\"numTargetRowsDeleted\":\"0\"}}}");
        log.writeCommit(3, remove(add));
        LAKE.assertRows(changes("moved", ", 0"), "VALUES (1, 'delete', 3), (2, 'delete', 3)");
    }

    @Test
    void deletionVectorsAreComparedBothWays() {
        Log log = withFeed("vectors", "0, 1, 2, 3");
        ObjectNode whole = log.action(0, "add");
        ObjectNode first = without(whole, 0, 1);
        ObjectNode second = without(whole, 1, 2);
        log.writeCommit(1, remove(whole), Log.line("add", first));
        log.writeCommit(2, Log.line("add", second), remove(first));
        log.writeCommit(3, remove(second), Log.line("add", whole));
        log.writeCommit(4, remove(whole), Log.line("add", first));
        log.writeCommit(5, remove(first));
        log.writeCommit(6, Log.line("add", second));
        LAKE.assertRows(
                changes("vectors", ", 0, 3"),
                "VALUES (0, 'delete', 1), (1, 'delete', 1), (0, 'insert', 2), (2, 'delete', 2), (1, 'insert', 3), (2, 'insert', 3)");
        LAKE.assertRows(
                changes("vectors", ", 4"),
                "VALUES (2, 'delete', 5), (3, 'delete', 5), (0, 'insert', 6), (3, 'insert', 6)");
    }

    /** The file with an inline deletion vector. */
    private static ObjectNode without(ObjectNode add, int... rows) {
        String digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
        RoaringBitmap bitmap = RoaringBitmap.bitmapOf(rows);
        int size = 16 + bitmap.serializedSizeInBytes();
        ByteBuffer bytes = ByteBuffer.allocate(Math.ceilDiv(size, 4) * 4).order(ByteOrder.LITTLE_ENDIAN);
        bitmap.serialize(bytes.putInt(1681511377).putLong(1).putInt(0));
        StringBuilder text = new StringBuilder();
        for (int offset = 0; offset < bytes.capacity(); offset += 4) {
            long word = Integer.toUnsignedLong(Integer.reverseBytes(bytes.getInt(offset)));
            for (long divisor = 85L * 85 * 85 * 85; divisor > 0; divisor /= 85) {
                text.append(digits.charAt((int) (word / divisor % 85)));
            }
        }
        ObjectNode changed = add.deepCopy();
        changed.putObject("deletionVector")
                .put("storageType", "i")
                .put("pathOrInlineDv", text.toString())
                .put("sizeInBytes", size)
                .put("cardinality", rows.length);
        return changed;
    }

    @Test
    void mappedAndPartitionedColumnsInEveryTypeSetting() {
        for (String mode : List.of("none", "name", "id")) {
            String table = "mapped_" + mode;
            LAKE.run("""
                    CREATE TABLE %s WITH (change_data_feed_enabled = true, column_mapping_mode = '%s', partitioned_by = ARRAY['part']) AS
                    SELECT *, TIMESTAMP '2024-01-01 00:00:00.123456 UTC' at, JSON '{"a":1}' document, CAST(ROW(id) AS ROW(x integer)) nested
                    FROM (VALUES ('a b', 1), (NULL, 2)) t(part, id)""".formatted(table, mode));
            Log log = new Log(LAKE.folder(table));
            log.writeCommit(
                    1,
                    log.actions(0, "add").stream().map(TestTableChanges::remove).toArray());
        }
        for (Lake lake :
                List.of(LAKE, LAKE.reopen(Map.of("delta.timestamp-precision", "3", "delta.variant-type", "variant")))) {
            for (String mode : List.of("none", "name", "id")) {
                String columns = "SELECT part, id, at, CAST(document AS json), nested, ";
                lake.assertRows(
                        columns + "_change_type FROM TABLE(system.table_changes('s', 'mapped_%s'))".formatted(mode),
                        columns
                                + "kind FROM mapped_%s FOR VERSION AS OF 0, (VALUES 'insert', 'delete') k(kind)"
                                        .formatted(mode));
            }
        }
    }

    @Test
    void largeFilesAreSplit() {
        LAKE.with("parquet_writer_row_group_max_row_count", "1000")
                .run("CREATE TABLE large AS SELECT orderkey id FROM tpch.tiny.orders");
        LAKE.with("max_split_size", "4kB")
                .assertRows(
                        "SELECT count(*), sum(id) FROM TABLE(system.table_changes('s', 'large'))",
                        "SELECT count(*), sum(id) FROM large");
    }

    @Test
    void onlyCompatibleSchemasShareARange() {
        Log log = withFeed("evolved", "1");
        ObjectNode metadata = log.action(0, "metaData");
        String field = "{\"name\":\"%s\",\"type\":\"%s\",\"nullable\":true,\"metadata\":{}}";
        String struct = "{\"type\":\"struct\",\"fields\":[%s,%s]}";
        log.writeCommit(
                1,
                Log.line(
                        "metaData",
                        metadata.put(
                                "schemaString",
                                struct.formatted(
                                        field.formatted("id", "integer"), field.formatted("note", "string")))));
        LAKE.run("INSERT INTO evolved VALUES (2, 'new')");
        LAKE.assertRows(
                "SELECT id, note FROM TABLE(system.table_changes('s', 'evolved'))", "VALUES (1, NULL), (2, 'new')");

        log.writeCommit(
                3,
                Log.line(
                        "metaData",
                        metadata.put(
                                "schemaString",
                                struct.formatted(field.formatted("id", "integer"), field.formatted("note", "date")))),
                remove(log.action(2, "add")));
        LAKE.assertFails(changes("evolved", ", 1"), NOT_SUPPORTED, "the type of note changed");
        LAKE.assertFails(changes("evolved", ", 2"), NOT_SUPPORTED, "the type of note changed");
        LAKE.assertRows(changes("evolved", ", 1, 2"), "VALUES (2, 'insert', 2)");
    }

    @Test
    void missingCommitsFail() {
        LAKE.run("CREATE TABLE holed WITH (checkpoint_interval = 3) AS SELECT 0 id");
        IntStream.rangeClosed(1, 3).forEach(id -> LAKE.run("INSERT INTO holed VALUES " + id));
        Log log = new Log(LAKE.folder("holed"));
        log.awaitCheckpoint(3);
        log.deleteCommits(2, 2);
        LAKE.assertFails(changes("holed", ""), SLUICE_INVALID_LOG, "gap", "2.json");
        log.deleteCommits(0, 1);
        LAKE.assertFails(changes("holed", ""), SLUICE_VERSION_NOT_FOUND, "version 0", "version 3");
        LAKE.assertRows(changes("holed", ", 2"), "VALUES (3, 'insert', 3)");
    }

    @Test
    void everyColumnMustBeReadable() {
        withFeed("secret", "1");
        Path rules = LAKE.root().resolve("rules.json");
        Log.write(
                rules,
                "{\"tables\":[{\"privileges\":[\"SELECT\"],\"columns\":[{\"name\":\"id\",\"allow\":false}]}],\"functions\":[{\"privileges\":[\"EXECUTE\"]}]}");
        LAKE.reopen(Map.of("delta.security", "FILE", "security.config-file", rules.toString()))
                .assertFails(changes("secret", ""), PERMISSION_DENIED, "secret");
    }

    @Test
    void followsEveryStatement() {
        for (String mode : List.of("none", "id")) {
            String table = "changed_" + mode;
            LAKE.run("""
                CREATE TABLE %s WITH (change_data_feed_enabled = true, partitioned_by = ARRAY['p'], column_mapping_mode = '%s', deletion_vectors_enabled = %s)
                AS SELECT * FROM (VALUES (1, 'a'), (2, 'a'), (3, 'a'), (4, 'b')) t(id, p)""".formatted(table, mode, mode.equals("id")));
            LAKE.run("UPDATE %s SET id = 5 WHERE id = 1".formatted(table));
            LAKE.run("DELETE FROM %s WHERE p = 'b'".formatted(table));
            LAKE.run(
                    "MERGE INTO %s t USING (VALUES 2, 6) s(id) ON t.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'c')"
                            .formatted(table));
            LAKE.run("TRUNCATE TABLE " + table);
            LAKE.assertRows(changes(table, ", 0"), """
                VALUES (1, 'update_preimage', 1), (5, 'update_postimage', 1), (4, 'delete', 2), (2, 'delete', 3), (6, 'insert', 3),
                (3, 'delete', 4), (5, 'delete', 4), (6, 'delete', 4)""");
        }
    }
}
