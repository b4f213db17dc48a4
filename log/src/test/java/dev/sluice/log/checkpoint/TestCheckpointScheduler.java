package dev.sluice.log.checkpoint;

import static dev.sluice.log.testing.TestingTables.file;
import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.transaction.TestingWriter.liveFiles;
import static dev.sluice.log.transaction.TestingWriter.write;
import static io.trino.type.InternalTypeManager.TESTING_TYPE_MANAGER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.reflect.Reflection;
import dev.sluice.log.action.ActionWriter;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.background.ManualClock;
import dev.sluice.log.cleanup.LogCleanup;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.TableLog;
import dev.sluice.log.testing.MemoryStore;
import dev.sluice.log.testing.TestingTables;
import dev.sluice.log.transaction.RowIds;
import dev.sluice.log.transaction.TestingWriter;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checksums, checkpoints and cleanup. Background work runs at once here, on the committing thread. */
final class TestCheckpointScheduler {
    private static final String INTERVAL = TableConfiguration.CHECKPOINT_INTERVAL;

    private final MemoryStore store = new MemoryStore();
    private final DeltaTable table = store.table("t");
    private final SideFiles log = SideFiles.shared(table.storage());
    private final Snapshots snapshots = TestingTables.snapshots();
    private final CheckpointScheduler scheduler = scheduler(Runnable::run);
    private final TestingWriter writer = new TestingWriter(snapshots, scheduler);
    private long files;

    private CheckpointScheduler scheduler(Executor threads) {
        return new CheckpointScheduler(
                snapshots,
                new Checkpoints(new TypeMapping(TESTING_TYPE_MANAGER, 6, false), false, "test"),
                new LogCleanup(TestingTables.parallel()),
                new BackgroundWork(new ManualClock(), threads, threads),
                10);
    }

    private void insert() {
        writer.commit(table, write(file(++files)));
    }

    private boolean exists(String name) {
        return log.readBytes(name, 1).isPresent();
    }

    private JsonNode checksum(long version) throws IOException {
        return LogJson.MAPPER.readTree(
                log.readBytes(LogFile.checksumName(version), 1 << 20).orElseThrow());
    }

    private CommitInfo info(long version) {
        return LoggedCommit.read(table, table.log().listAll().commits().get(version))
                .info();
    }

    private void assertChecksumIsExact(long version) throws IOException {
        JsonNode checksum = checksum(version);
        Snapshot read = TestingTables.snapshots().at(table, version);
        int live = TestingTables.liveFiles(read).size();
        assertThat(checksum.path("numFiles").asLong()).isEqualTo(live);
        assertThat(checksum.path("tableSizeBytes").asLong()).isEqualTo(10L * live);
        assertThat(info(version).text("txnId")).hasValue(checksum.path("txnId").asText());
        assertThat(checksum.get("metadata").toString())
                .isEqualTo(ActionWriter.toJson(read.header().metadata())
                        .get("metaData")
                        .toString());
        assertThat(checksum.get("protocol").toString())
                .isEqualTo(ActionWriter.toJson(read.header().protocol())
                        .get("protocol")
                        .toString());
    }

    @Test
    void checksumsAreExactAndNeverOverwritten() throws IOException {
        writer.create(table, protocol(), metadata(), file(0));
        insert();
        assertChecksumIsExact(1);

        // As is left when someone deletes the last commit by hand.
        String stale = "{\"txnId\":\"gone\",\"numFiles\":90,\"tableSizeBytes\":90}";
        log.create(LogFile.checksumName(2), stale.getBytes(UTF_8));
        insert();
        assertThat(checksum(2)).hasToString(stale);
        insert();
        assertChecksumIsExact(3);

        TestingTables.commit(table, file(1).remove(0, true));
        insert();
        assertChecksumIsExact(5);
    }

    @Test
    void commitsThatACatalogHoldsBackGetChecksums() throws IOException {
        store.log(table).holdBackCommits();
        writer.create(table, protocol(), metadata(), file(0));
        insert();

        assertChecksumIsExact(0);
        assertChecksumIsExact(1);
    }

    @Test
    void anErrorInOneCheckpointDoesNotCostTheNext() {
        TableLog failing = Reflection.newProxy(TableLog.class, (_, method, arguments) -> {
            if (method.getName().equals("list") && arguments[1].equals(1L)) {
                throw new StackOverflowError();
            }
            return method.invoke(table.log(), arguments);
        });
        DeltaTable faulty = new DeltaTable(failing, table.storage(), store.clock());
        Queue<Runnable> threads = new ArrayDeque<>();
        TestingWriter fast = new TestingWriter(snapshots, scheduler(threads::add));
        TestingTables.commit(table, protocol(), metadata(INTERVAL, "1"));
        fast.commit(faulty, write(file(1)));
        fast.commit(faulty, write(file(2)));
        while (!threads.isEmpty()) {
            threads.remove().run();
        }

        assertThat(table.log().listAll().checkpoints())
                .extracting(Checkpoint::version)
                .containsExactly(2L);
    }

    @Test
    void aLargeLogIsCountedOnlyAtACheckpoint() throws IOException {
        TestingTables.commit(table, protocol(), metadata(INTERVAL, "3"));
        TestingTables.commit(table, new CommitInfo(LogJson.newObject().put("padding", "x".repeat(3 << 20))));
        insert();
        assertThat(exists(LogFile.checksumName(2))).isFalse();
        insert();
        assertChecksumIsExact(3);
        insert();
        assertChecksumIsExact(4);
    }

    @Test
    void aBacklogLeavesOutAllButTheNewest() {
        Queue<Runnable> threads = new ArrayDeque<>();
        TestingWriter fast = new TestingWriter(snapshots, scheduler(threads::add));
        TestingTables.commit(table, protocol(), metadata(INTERVAL, "1"));
        assertThat(snapshots.latest(table).loadTotals().files()).isZero();
        LongStream.rangeClosed(1, 12).forEach(id -> fast.commit(table, write(file(id))));
        while (!threads.isEmpty()) {
            threads.remove().run();
        }

        LogListing listing = table.log().listAll();
        assertThat(listing.checksums()).containsExactly(8L, 9L, 10L, 11L, 12L);
        assertThat(listing.checkpoints()).extracting(Checkpoint::version).containsExactly(12L, 11L, 10L, 9L, 8L);
    }

    @Test
    void aCheckpointKeepsTheWholeState() throws IOException {
        writer.create(
                table,
                protocol("rowTracking", "domainMetadata", "inCommitTimestamp"),
                metadata(INTERVAL, "5", "delta.enableInCommitTimestamps", "true"));
        insert();
        insert();
        writer.beginBatch(snapshots.latest(table), "loader", 7).commit(write(file(++files)));
        long now = store.clock().millis();
        TestingTables.commit(
                table,
                new CommitInfo(LogJson.newObject().put("inCommitTimestamp", now + 100)),
                file(1).remove(now, true),
                file(2).remove(1, true),
                new ChangeFile("_change_data/c", Map.of(), 1),
                new DomainMetadata("unknown", "{}", false),
                new DomainMetadata("gone", "{}", true));
        insert();

        assertThat(checksum(5).path("inCommitTimestampOpt").asLong()).isEqualTo(now + 101);
        assertThat(checksum(5).path("setTransactions").findValuesAsText("appId"))
                .containsExactly("loader");
        assertThat(checksum(5).path("domainMetadata").findValuesAsText("domain"))
                .containsExactlyInAnyOrder("unknown", RowIds.DOMAIN);

        LongStream.rangeClosed(0, 4).mapToObj(LogFile::commitName).forEach(log::delete);
        Snapshot snapshot = TestingTables.snapshots().latest(table);
        assertThat(snapshot.header().transactions()).containsOnlyKeys("loader");
        assertThat(snapshot.header().domains()).containsOnlyKeys("unknown", RowIds.DOMAIN);
        assertThat(TestingTables.liveFiles(snapshot))
                .containsExactly(file(3).withRowIds(4, 3), file(4).withRowIds(6, 5));
        Queue<String> removed = new ConcurrentLinkedQueue<>();
        snapshot.scanTombstones(tombstones -> {
            tombstones.accept(remove -> removed.add(remove.path()));
            return removed;
        });
        assertThat(removed).containsExactly("file1");
    }

    /** Checkpoints at 2 and 4, with the commits up to 2 expired. The next insert makes a checkpoint due. */
    private void expiring(Protocol protocol, Map<String, String> properties) {
        writer.create(
                table,
                protocol,
                metadata(INTERVAL, "2", TableConfiguration.LOG_CLEANUP, "true").withProperties(properties));
        insert();
        insert();

        store.clock().advance(Duration.ofDays(14));
        insert();
        insert();
        insert();
        store.clock().advance(Duration.ofDays(26));
    }

    @Test
    void cleanupStopsAtTheCheckpointBeforeTheCutoff() {
        List<String> expired = List.of(
                "%020d.%020d.compacted.json".formatted(2, 3),
                "%020d.checkpoint.0000000001.0000000002.parquet".formatted(1),
                "_sidecars/unused.parquet");
        List<String> kept = List.of(
                "_sluice/00000000000000000000.json",
                "_trino_meta/old",
                "00000000000000000001.notes",
                "_sidecars/used.parquet");
        expiring(protocol(), Map.of());
        Iterables.concat(expired, kept).forEach(name -> log.create(name, "{}".getBytes(UTF_8)));
        store.clock().advance(Duration.ofDays(3));
        log.create("_sidecars/young.parquet", new byte[1]);
        log.create(
                "%020d.checkpoint.%s.json".formatted(3, new UUID(1, 2)),
                "{\"sidecar\":{\"path\":\"used.parquet\",\"sizeInBytes\":2}}".getBytes(UTF_8));
        insert();

        assertThat(expired).noneMatch(this::exists);
        assertThat(kept).allMatch(this::exists);
        assertThat(List.of(LogFile.commitName(0), LogFile.commitName(1), LogFile.checksumName(1)))
                .noneMatch(this::exists);
        assertThat(List.of(
                        LogFile.commitName(2),
                        LogFile.checksumName(2),
                        LogFile.checkpointName(2),
                        "_sidecars/young.parquet"))
                .allMatch(this::exists);
        assertThat(TestingTables.liveFiles(TestingTables.snapshots().at(table, 2)))
                .hasSize(2);
        assertThat(liveFiles(table)).hasSize(6);
    }

    @ParameterizedTest
    @CsvSource({
        "2, appendOnly, owner, sales",
        "0, appendOnly, delta.enableExpiredLogCleanup, false",
        "0, appendOnly, delta.logRetentionDuration, interval 8 weeks",
        "0, appendOnly, delta.logRetentionDuration, soon",
        "0, checkpointProtection, delta.requireCheckpointProtectionBeforeVersion, 3",
        "2, checkpointProtection, delta.requireCheckpointProtectionBeforeVersion, 2",
        "2, inCommitTimestamp, delta.enableInCommitTimestamps, true"
    })
    void settingsDecideWhatIsCleanedUp(long firstCommit, String feature, String key, String value) {
        expiring(protocol(feature), Map.of(key, value));
        insert();

        assertThat(table.log().listAll().commits().firstKey()).isEqualTo(firstCommit);
        assertThat(scheduler.cleanups().failures()).isZero();
    }

    @Test
    void anOldFileWithARecentTimeInItStays() {

        DeltaTable withLateClock =
                new DeltaTable(table.log(), table.storage(), Clock.offset(store.clock(), Duration.ofDays(40)));
        writer.create(
                withLateClock,
                protocol("inCommitTimestamp"),
                metadata(
                        INTERVAL,
                        "2",
                        TableConfiguration.LOG_CLEANUP,
                        "true",
                        "delta.enableInCommitTimestamps",
                        "true"));
        LongStream.rangeClosed(1, 5).forEach(_ -> insert());
        store.clock().advance(Duration.ofDays(40));
        insert();

        assertThat(table.log().listAll().commits().firstKey()).isZero();
        assertThat(scheduler.cleanups().failures()).isZero();
    }
}
