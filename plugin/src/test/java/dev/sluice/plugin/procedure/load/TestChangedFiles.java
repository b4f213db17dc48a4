package dev.sluice.plugin.procedure.load;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static dev.sluice.plugin.testing.PlainFiles.row;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import dev.sluice.plugin.testing.ObjectStore;
import dev.sluice.plugin.testing.PlainFiles;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** A load that succeeds has missed nothing, and one that has nothing to do succeeds. */
final class TestChangedFiles {
    private static final Lake LAKE = Lake.create();
    private static final String ID = "optional int32 id;";
    private static final String LOAD = "ALTER TABLE %s EXECUTE copy_into(location => '%s'%s)";

    private final ObjectStore store = new ObjectStore();

    @Test
    void anOverwrittenFileFailsIsSkippedOrIsLoaded() throws IOException {
        LAKE.run("CREATE TABLE t (id integer) WITH (extra_properties = MAP(ARRAY['delta.appendOnly'], ARRAY['true']))");
        Path folder = LAKE.root().resolve("overwritten");
        Path file = PlainFiles.write(folder.resolve("a"), ID, row(1), row(5), row(9));
        String load = LOAD.formatted("t", folder, "");
        LAKE.run(load);

        // The size, the statistics and the time of modification all stay.
        long size = Files.size(file);
        FileTime modified = Files.getLastModifiedTime(file);
        Files.setLastModifiedTime(PlainFiles.write(file, ID, row(1), row(6), row(9)), modified);
        assertThat(file).hasSize(size);
        PlainFiles.write(folder.resolve("b"), ID, row(20));
        LAKE.assertFails(load, INVALID_PROCEDURE_ARGUMENT, "overwritten/a", "on_changed_file");
        LAKE.assertRows("TABLE t", "VALUES 1, 5, 9");

        assertThat(result(LAKE, LOAD.formatted("t", folder, ", on_changed_file => 'skip'")))
                .containsAllEntriesOf(Map.of("loaded_files", 1L, "skipped_files", 1L, "skipped_files_changed", 1L));
        LAKE.assertFails(load, INVALID_PROCEDURE_ARGUMENT, "overwritten/a");

        PlainFiles.write(folder.resolve("b"), ID, row(21), row(22));
        assertThat(result(LAKE, LOAD.formatted("t", folder, ", on_changed_file => 'load'")))
                .containsAllEntriesOf(Map.of("loaded_files", 2L, "skipped_files", 0L, "skipped_files_changed", 0L));
        assertThat(result(LAKE, load)).containsEntry("skipped_files", 2L);
        LAKE.assertRows("TABLE t", "VALUES 1, 5, 9, 20, 1, 6, 9, 21, 22");
    }

    @Test
    void aChecksumCoversAFileHoweverItWasSplit() throws IOException {
        LAKE.run("CREATE TABLE large (id bigint, p integer) WITH (partitioned_by = ARRAY['p'])");
        Random random = new Random(6);
        Path file = PlainFiles.write(
                LAKE.root().resolve("large/p=1/a"),
                "required int64 id;",
                Stream.generate(() -> row(random.nextLong())).limit(300_000).toArray(List<?>[]::new));
        String load = LOAD.formatted("large", file.getParent().getParent(), "");
        LAKE.with("max_split_size", "700kB").run(load);
        LAKE.assertRows("SELECT p, count(*) FROM large GROUP BY p", "VALUES (1, BIGINT '300000')");

        byte[] bytes = Files.readAllBytes(file);
        Files.write(file, bytes);
        assertThat(result(LAKE, load)).containsEntry("skipped_files", 1L);
        bytes[bytes.length / 2] ^= 1;
        Files.write(file, bytes);
        LAKE.assertFails(load, INVALID_PROCEDURE_ARGUMENT, "large/p=1/a");
    }

    @Test
    void aFileThatIsUploadedAgainIsReadOnceAndOneThatChangesUnderALoadIsNotRecorded() throws IOException {
        Queue<String> reads = new ConcurrentLinkedQueue<>();
        AtomicReference<Predicate<ObjectStore.Request>> overwriteAt = new AtomicReference<>(_ -> false);
        Lake lake = Lake.create(
                Map.of(),
                _ -> store.through(request -> {
                    if (request.location().path().startsWith("in/")) {
                        reads.add(request.location().fileName());
                    }
                    if (overwriteAt.get().test(request)) {
                        overwriteAt.set(_ -> false);
                        upload("in/b", 3);
                    }
                    return request.send().call();
                }));
        lake.run("CREATE TABLE t (id integer) WITH (location = 'memory:///t')");
        String load = LOAD.formatted("t", "memory:///in", "");
        upload("in/a", 1);
        lake.run(load);
        reads.clear();
        lake.run(load);
        assertThat(reads).isEmpty();

        upload("in/a", 1);
        assertThat(result(lake, load)).containsAllEntriesOf(Map.of("loaded_files", 0L, "skipped_files_changed", 0L));
        lake.run(load);
        assertThat(reads).containsExactly("a");

        upload("in/b", 2);
        overwriteAt.set(request -> request.method().equals("newStream")
                && request.location().path().equals("in/b"));
        lake.assertFails(load, TRANSACTION_CONFLICT, "in/b");
        lake.run(load);
        lake.assertRows("TABLE t", "VALUES 1, 3");
    }

    @Test
    void aStoreThatKeepsWholeSecondsHidesNoChange() throws IOException {
        Lake lake = Lake.create(Map.of(), _ -> withWholeSeconds(store.direct()));
        lake.run("CREATE TABLE t (id integer) WITH (location = 'memory:///t')");
        String load = LOAD.formatted("t", "memory:///in", "");
        upload("in/a", 1);
        lake.run(load);
        upload("in/a", 2);
        lake.assertFails(load, INVALID_PROCEDURE_ARGUMENT, "in/a");
    }

    @Test
    void aRecordOfTheFirstVersionKeepsWorking() throws IOException {
        LAKE.run("CREATE TABLE old (id integer)");
        Path folder = LAKE.root().resolve("for_old");
        Path same = PlainFiles.write(folder.resolve("same"), ID, row(1));
        Path grown = PlainFiles.write(folder.resolve("grown"), ID, row(2));
        String load = LOAD.formatted("old", folder, "");
        LAKE.run(load);
        Log log = new Log(LAKE.folder("old"));
        String segment = "{\"version\":1,\"earlier\":[%s],\"files\":{\"file://%s\":%s}}";
        gzip(log.file("_sluice/loads/load-1.json.gz"), segment.formatted("", same.toRealPath(), Files.size(same)));
        gzip(
                log.file("_sluice/loads/load-%s.json.gz"
                        .formatted(log.action(1, "txn").get("version"))),
                segment.formatted("{\"id\":1,\"files\":1}", grown.toRealPath(), Files.size(grown)));
        LAKE.run("CALL system.clone('s', 'old', 's', 'copy')");

        assertThat(result(LAKE, load)).containsAllEntriesOf(Map.of("loaded_files", 0L, "skipped_files", 2L));
        // That run has given the files checksums.
        PlainFiles.write(same, ID, row(3));
        LAKE.assertFails(load, INVALID_PROCEDURE_ARGUMENT, "for_old/same");
        LAKE.assertRows("TABLE old", "VALUES 1, 2");

        PlainFiles.write(grown, ID, row(4), row(5));
        LAKE.assertFails(LOAD.formatted("copy", folder, ""), INVALID_PROCEDURE_ARGUMENT, "for_old/grown");
    }

    @Test
    void aSegmentInAnothersPlaceFailsTheLoad() throws IOException {
        LAKE.run("CREATE TABLE swapped (id integer)");
        Path folder = LAKE.root().resolve("for_swapped");
        String load = LOAD.formatted("swapped", folder, "");
        for (int id = 1; id <= 2; id++) {
            PlainFiles.write(folder.resolve("f" + id), ID, row(id));
            LAKE.run(load);
        }
        Log log = new Log(LAKE.folder("swapped"));
        List<Path> segments = Stream.of(1, 2)
                .map(version -> log.file("_sluice/loads/load-%s.json.gz"
                        .formatted(log.action(version, "txn").get("version"))))
                .toList();
        Files.write(segments.getLast(), Files.readAllBytes(segments.getFirst()));
        LAKE.assertFails(
                load, SLUICE_INVALID_LOG, segments.getLast().getFileName().toString());
    }

    @Test
    void saysWhyALocationOrPatternFindsNothing() throws IOException {
        LAKE.run("CREATE TABLE typo (id integer)");
        Path folder = Files.createDirectory(LAKE.root().resolve("landing[1]"));
        String pattern = LOAD.formatted("typo", folder, ", pattern => '%s'");
        assertThat(result(LAKE, pattern.formatted("a.*"))).containsEntry("loaded_files", 0L);

        Path file = PlainFiles.write(folder.resolve("a.parquet"), ID, row(1));
        PlainFiles.write(folder.resolve("other"), ID, row(2));
        assertNoFolder(LAKE, LAKE.root() + "/lnading", "does not exist");
        assertNoFolder(LAKE, folder + "/*.parquet", "wildcard");
        assertNotConverted(LAKE, file.toString(), "is a file");
        LAKE.assertFails(pattern.formatted("*.parquet"), INVALID_PROCEDURE_ARGUMENT, ".*\\.parquet");
        for (String wrong : List.of("", "a.par*", "/a.*", "\\.parquet", ".*\\.parqet")) {
            LAKE.assertFails(pattern.formatted(wrong), INVALID_PROCEDURE_ARGUMENT, "matches none of the 2 files");
        }

        LAKE.run(pattern.formatted("a.*"));
        Files.delete(file);
        assertThat(result(LAKE, pattern.formatted("a.*"))).containsEntry("loaded_files", 0L);
    }

    @Test
    void anEmptyFolderOfAnObjectStoreIsKnownByAMarkerOrByEarlierLoads() throws IOException {
        Lake lake = Lake.create(Map.of(), _ -> store.direct());
        lake.run("CREATE TABLE typo (id integer) WITH (location = 'memory:///t')");
        upload("in/day=1/a", 1);
        assertNoFolder(lake, "memory:///ni", "does not exist");
        assertNoFolder(lake, "memory:///i", "does not exist");
        assertNoFolder(lake, "memory:///in/day={1,2}", "wildcard");
        assertNotConverted(lake, "memory:///in/day=1/a", "is a file");

        lake.run(LOAD.formatted("typo", "memory:///in/day=1", ""));
        store.direct().deleteDirectory(Location.of("memory:///in"));
        for (String marker : List.of("kept/.keep", "hadoop_$folder$", "azure")) {
            store.direct().newOutputFile(Location.of("memory:///" + marker)).createOrOverwrite(new byte[0]);
        }
        for (String folder : List.of("in", "in/day=1", "kept", "hadoop", "azure")) {
            assertThat(result(lake, LOAD.formatted("typo", "memory:///" + folder, "")))
                    .containsEntry("loaded_files", 0L);
        }
        assertNoFolder(lake, "memory:///in/day=2", "does not exist");
    }

    private static void assertNoFolder(Lake lake, String location, String reason) {
        lake.assertFails(LOAD.formatted("typo", location, ""), INVALID_PROCEDURE_ARGUMENT, location, reason);
        assertNotConverted(lake, location, reason);
    }

    private static void assertNotConverted(Lake lake, String location, String reason) {
        lake.assertFails(
                "CALL system.convert_to_delta('s', 'none', '%s')".formatted(location),
                INVALID_PROCEDURE_ARGUMENT,
                location,
                reason);
    }

    private static Map<Object, Object> result(Lake lake, String load) {
        return lake.run(load).getMaterializedRows().stream()
                .collect(toImmutableMap(row -> row.getField(0), row -> row.getField(1)));
    }

    private static TrinoFileSystem withWholeSeconds(TrinoFileSystem files) {
        return Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> {
            Object result = method.invoke(files, arguments);
            if (!(result instanceof FileIterator listing)) {
                return result;
            }
            return new FileIterator() {
                @Override
                public boolean hasNext() throws IOException {
                    return listing.hasNext();
                }

                @Override
                public FileEntry next() throws IOException {
                    FileEntry file = listing.next();
                    return new FileEntry(
                            file.location(),
                            file.length(),
                            file.lastModified().truncatedTo(ChronoUnit.SECONDS),
                            Optional.empty());
                }
            };
        });
    }

    private void upload(String path, int id) throws IOException {
        Path file = PlainFiles.write(Files.createTempFile(LAKE.root(), "upload", ""), ID, row(id));
        store.direct().newOutputFile(Location.of("memory:///" + path)).createOrOverwrite(Files.readAllBytes(file));
    }

    private static void gzip(Path file, String text) throws IOException {
        try (OutputStream output = new GZIPOutputStream(Files.newOutputStream(file))) {
            output.write(text.getBytes(UTF_8));
        }
    }
}
