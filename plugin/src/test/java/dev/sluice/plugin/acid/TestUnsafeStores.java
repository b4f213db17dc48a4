package dev.sluice.plugin.acid;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.segment.LogFile;
import dev.sluice.log.table.StoreGuard;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.ObjectStore;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where one commit could overwrite another, Sluice reads and does not write. */
final class TestUnsafeStores {
    private static final ObjectStore STORE = new ObjectStore();
    private static final Lake SOUND = Lake.create(Map.of(), _ -> Bucket.over(STORE.direct()));

    private static void create(String table) {
        SOUND.run("CREATE TABLE %1$s WITH (location = 's3://bucket/%1$s') AS SELECT 1 x".formatted(table));
    }

    private static void assertOnlyReads(Lake lake, String table, String reason) {
        for (String write : List.of("INSERT INTO %s VALUES 2", "DELETE FROM %s", "COMMENT ON TABLE %s IS 'changed'")) {
            lake.assertFails(write.formatted(table), SLUICE_UNSUPPORTED_FEATURE, "s." + table, reason);
        }
        assertThat(lake.value("TABLE " + table)).isEqualTo(1);
        assertThat(lake.count("SELECT max(version) FROM \"%s$history\"".formatted(table)))
                .isZero();
    }

    @Test
    void aStoreThatIgnoresConditionalWrites() throws IOException {
        create("careless");
        Queue<String> written = new ConcurrentLinkedQueue<>();
        Lake lake = SOUND.reopen(
                Map.of(),
                _ -> Bucket.over(STORE.through(request -> {
                    if (request.method().startsWith("create")) {
                        written.add(request.location().path());
                    }
                    if (request.method().equals("createExclusive")) {
                        STORE.direct().deleteFile(request.location());
                    }
                    return request.send().call();
                })));

        assertOnlyReads(lake, "careless", "ignores conditional writes");
        lake.assertFails(
                "CREATE TABLE other WITH (location = 's3://bucket/other') AS SELECT 1 x",
                SLUICE_UNSUPPORTED_FEATURE,
                "ignores conditional writes");
        assertThat(written).isNotEmpty().allMatch(path -> path.contains("/_delta_log/_sluice/probe-"));
        assertThat(STORE.direct().listFiles(Location.of("memory:///other")).hasNext())
                .isFalse();
        assertThat(STORE.direct()
                        .listFiles(Location.of("memory:///careless/_delta_log/_sluice"))
                        .hasNext())
                .isFalse();
    }

    @Test
    void aSoundStoreIsProbedOnceEvenIfRequestsFail() {
        create("first");
        create("second");
        AtomicInteger probes = new AtomicInteger();
        Lake lake = SOUND.reopen(
                Map.of(),
                _ -> Bucket.over(STORE.through(request -> {
                    assertThat(request.location().path()).doesNotContain("_sb_lock");
                    if (request.location().path().contains("probe") && probes.incrementAndGet() <= 4) {
                        throw new IOException("timed out");
                    }
                    return request.send().call();
                })));

        lake.assertFails(
                "INSERT INTO first VALUES 2", SLUICE_FILESYSTEM_ERROR, "Cannot test conditional writes", "timed out");
        lake.run("INSERT INTO first VALUES 2");
        lake.run("INSERT INTO second VALUES 2");
        assertThat(probes).hasValue(6);
    }

    @ParameterizedTest
    @ValueSource(strings = {StoreGuard.CONDITIONAL_WRITES, "s3.exclusive-create"})
    void aCatalogSetToLockFiles(String property) {
        String table = "configured" + property.length();
        create(table);
        Lake lake = SOUND.reopen(
                Map.of(property, "false", "delta.enable-non-concurrent-writes", "true"),
                _ -> Bucket.over(STORE.direct()));
        assertOnlyReads(lake, table, StoreGuard.CONDITIONAL_WRITES + "=false");
    }

    @Test
    void aTableWithALiveLock() throws IOException {
        create("expired");
        lock("expired", -1);
        SOUND.run("INSERT INTO expired VALUES 2");

        create("locked");
        Location lock = lock("locked", 300_000);
        SOUND.assertFails("INSERT INTO locked VALUES 2", SLUICE_UNSUPPORTED_FEATURE, lock.path());
        STORE.direct().deleteFile(lock);
        assertOnlyReads(SOUND, "locked", "lock files");
        assertThat(STORE.dataFiles("memory:///locked")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"INSERT INTO %s VALUES 2", "UPDATE %s SET x = 2"})
    void aLockTakenWhileTheStatementRuns(String write) {
        String table = "overtaken" + write.length();
        create(table);
        Lake lake = SOUND.reopen(
                Map.of(),
                _ -> Bucket.over(STORE.through(request -> {
                    if (request.isListingOfCommit()) {
                        lock(table, 300_000);
                    }
                    return request.send().call();
                })));
        lake.assertFails(write.formatted(table), SLUICE_UNSUPPORTED_FEATURE, "lock files");
        assertThat(STORE.dataFiles("memory:///" + table)).hasSize(1);
    }

    private static Location lock(String table, long millisLeft) throws IOException {
        Location log = Location.of("memory:///%s/_delta_log".formatted(table));
        // It lies between the commits and the locks in a listing.
        STORE.direct().newOutputFile(log.appendPath("_last_vacuum_info")).createOrOverwrite("{}".getBytes(UTF_8));
        Location lock = log.appendPath("_sb_lock/%s.sb-lock_a1".formatted(LogFile.commitName(1)));
        STORE.direct()
                .newOutputFile(lock)
                .createOrOverwrite("{\"clusterId\":\"trino-476-a\",\"owningQuery\":\"q\",\"expirationEpochMillis\":%s}"
                        .formatted(System.currentTimeMillis() + millisLeft)
                        .getBytes(UTF_8));
        return lock;
    }
}
