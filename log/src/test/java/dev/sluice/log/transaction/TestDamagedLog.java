package dev.sluice.log.transaction;

import static dev.sluice.log.transaction.TestingWriter.inFolder;
import static dev.sluice.log.transaction.TestingWriter.write;
import static io.trino.type.InternalTypeManager.TESTING_TYPE_MANAGER;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionWriter;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.CheckpointMetadata;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.action.Sidecar;
import dev.sluice.log.action.UnknownFields;
import dev.sluice.log.changes.ChangeFeed;
import dev.sluice.log.checkpoint.Checkpoints;
import dev.sluice.log.checkpoint.write.CheckpointFileWriter;
import dev.sluice.log.checksum.Checksums;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.disk.DiskSpace;
import dev.sluice.log.parquet.FileSeal;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.SnapshotSettings;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.testing.Damage;
import dev.sluice.log.testing.TestingTables;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.memory.MemoryFileSystem;
import io.trino.spi.TrinoException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiFunction;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each file of a log is cut, flipped, swapped and deleted in turn. Every read is then right, or fails and names it. */
final class TestDamagedLog {
    private static final long SEED = 13;
    private static final int FLIPS = 6;
    private static final long LAST_VERSION = 7;
    private static final long CAP = 1 << 26;
    private static final Parallel PARALLEL = new Parallel(Runnable::run, 1);
    private static final TypeMapping TYPES = new TypeMapping(TESTING_TYPE_MANAGER, 6, false);
    private static final ImmutableMap<String, BiFunction<Snapshots, DeltaTable, Object>> READS = ImmutableMap.of(
            "latest", (snapshots, table) -> state(snapshots.latest(table)),
            "version 4", (snapshots, table) -> state(snapshots.at(table, 4)),
            "changes", TestDamagedLog::changes);

    enum Layout {
        CLASSIC,
        /** Only the newest checkpoint and what follows it, so that nothing can stand in for it. */
        CLEANED,
        V2,
        /** As other engines write V2 checkpoints. */
        SIDECARS;

        boolean isV2() {
            return this == V2 || this == SIDECARS;
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyReadIsRightOrNamesTheFile(Layout layout) throws IOException {
        Map<String, byte[]> log = writeLog(layout);
        DeltaTable sound = copy(log);
        Map<String, Object> expected = new TreeMap<>();
        READS.forEach((name, read) -> {
            if (layout != Layout.CLEANED || name.equals("latest")) {
                expected.put(name, read.apply(snapshots(CAP), sound));
            }
        });
        Random random = new Random(SEED);
        int failures = 0;
        for (String file : log.keySet()) {
            if (layout.isV2() && file.matches("\\d+\\.(json|crc)")) {
                continue;
            }
            for (Damage damage : damages(file, log, random)) {
                DeltaTable table = copy(log);
                Snapshots holding = snapshots(CAP);
                if (random.nextBoolean()) {
                    holding.latest(table).loadTotals();
                } else {
                    holding.latest(table);
                }
                if (damage.content().isPresent()) {
                    put(table, file, damage.content().get());
                } else {
                    table.storage().fileSystem().deleteFile(table.logFile(file));
                }
                // The second may hold no files, so that it streams them.
                for (Snapshots snapshots : List.of(holding, snapshots(random.nextInt(3) == 0 ? 0 : CAP))) {
                    for (String read : expected.keySet()) {
                        failures += isRight(snapshots, table, read, expected.get(read), damage, layout) ? 0 : 1;
                    }
                }
            }
        }
        assertThat(failures > 0).as("some damage left no way").isEqualTo(!layout.isV2());
    }

    private static boolean isRight(
            Snapshots snapshots, DeltaTable table, String read, Object expected, Damage damage, Layout layout) {
        String subject = "%s after %s of %s".formatted(read, damage.kind(), damage.file());
        try {
            assertThat(READS.get(read).apply(snapshots, table)).as(subject).isEqualTo(expected);
            return true;
        } catch (TrinoException e) {
            boolean isCommit = damage.file().matches("\\d+\\.json");
            assertThat(isCommit || (layout == Layout.CLEANED && damage.file().contains(".checkpoint.")))
                    .as("%s has a sound way, but: %s", subject, e.getMessage())
                    .isTrue();
            assertThat(e.getErrorCode().getName()).as(subject).startsWith("SLUICE_");
            // The loss of the oldest commit looks just like a cleanup.
            if (damage.content().isPresent()
                    || !e.getMessage().contains("no longer in the log")
                    || !damage.file().equals(LogFile.commitName(0))) {
                assertThat(e).as(subject).hasMessageContaining(damage.file());
            }
            return false;
        }
    }

    private static List<Damage> damages(String file, Map<String, byte[]> log, Random random) {
        byte[] bytes = log.get(file);
        List<Damage> damages = new ArrayList<>(Damage.allOf(file, bytes, FLIPS, random));
        for (int end = 0; file.endsWith(".json") && end < bytes.length - 1; end++) {
            if (bytes[end] == '\n') {
                damages.add(Damage.cut(file, bytes, end + 1));
            }
        }
        List<String> sameKind = log.keySet().stream()
                .filter(other -> !other.equals(file) && kind(other).equals(kind(file)))
                .toList();
        for (int swap = 0; swap < Math.min(2, sameKind.size()); swap++) {
            String other = sameKind.get(random.nextInt(sameKind.size()));
            damages.add(Damage.swap(file, other, log.get(other)));
        }
        return damages;
    }

    private static String kind(String file) {
        return file.replaceAll("\\d+", "");
    }

    private static Object state(Snapshot snapshot) {
        Set<Object> state = new HashSet<>();
        TableHeader header = snapshot.header();
        state.add(List.of(
                header.version(), header.protocol(), header.metadata(), header.transactions(), header.domains()));
        snapshot.scanAll(chunk -> state.addAll(chunk.liveActions()));
        state.addAll(snapshot.scanTombstones(tombstones -> {
            List<String> removed = new ArrayList<>();
            tombstones.accept(remove -> removed.add(remove.path()));
            return removed;
        }));
        return state;
    }

    private static Object changes(Snapshots snapshots, DeltaTable table) {
        Snapshot latest = snapshots.latest(table);
        Set<Object> changes = new HashSet<>();
        new ChangeFeed(0, latest, latest, snapshots, PARALLEL).forEach(changes::add);
        table.log()
                .list(0, latest.version())
                .commits()
                .values()
                .forEach(commit -> changes.add(
                        // But for the seal, whose own name may be what was damaged.
                        LoggedCommit.read(table, commit).info().json().properties().stream()
                                .skip(1)
                                .toList()));
        return changes;
    }

    private static Map<String, byte[]> writeLog(Layout layout) throws IOException {
        DeltaTable table = copy(Map.of());
        Snapshots snapshots = snapshots(CAP);
        TestingWriter writer =
                new TestingWriter(snapshots, commit -> new Checksums(snapshots).write(commit, Optional.empty()));
        Set<String> features = layout.isV2() ? Set.of("deletionVectors", "v2Checkpoint") : Set.of("deletionVectors");
        Set<String> writerFeatures = new HashSet<>(features);
        writerFeatures.addAll(Set.of("inCommitTimestamp", "domainMetadata"));
        Metadata metadata = new Metadata(
                "table",
                Optional.empty(),
                Optional.empty(),
                Metadata.PARQUET,
                Map.of(),
                new DeltaStruct(List.of(
                                new DeltaField("id", DeltaPrimitive.LONG), new DeltaField("part", DeltaPrimitive.LONG)))
                        .toJson(),
                List.of("part"),
                Map.of("delta.enableInCommitTimestamps", "true", "delta.enableChangeDataFeed", "true"),
                OptionalLong.empty(),
                UnknownFields.NONE);
        long now = System.currentTimeMillis();
        writer.create(
                table,
                write(new Protocol(3, 7, features, writerFeatures), metadata)
                        .with(FileActions.ofNewTable(batches -> batches.accept(List.of(file(0), file(1))))));
        List<StagedOperation> changes = List.of(
                write(file(2), new SetTransaction("loader", 1, OptionalLong.empty())),
                write(file(1).remove(now, true), file(3)),
                write(new DomainMetadata("other", "{}", false), file(4)),
                write(metadata.withProperties(Map.of("owner", "sales"))),
                write(
                        file(2).remove(now, true),
                        file(2).withDeletionVector(
                                        new DeletionVectorDescriptor("u", "a".repeat(20), OptionalInt.of(1), 30, 1),
                                        2)),
                write(file(5), file(6), new SetTransaction("loader", 2, OptionalLong.empty())),
                write(file(0).remove(now, true), file(7)));
        for (StagedOperation change : changes) {
            long version = writer.commit(snapshots.latest(table), change);
            if (version % 3 == 0 && layout == Layout.SIDECARS) {
                writeWithSidecars(snapshots.latest(table));
            } else if (version % 3 == 0) {
                new Checkpoints(TYPES, false, "test").write(snapshots.latest(table));
            }
        }
        Map<String, byte[]> log = new TreeMap<>();
        for (FileIterator files =
                        table.storage().fileSystem().listFiles(table.storage().logDirectory());
                files.hasNext(); ) {
            Location file = files.next().location();
            try (InputStream input =
                    table.storage().fileSystem().newInputFile(file).newStream()) {
                log.put(
                        file.path()
                                .substring(table.storage().logDirectory().path().length() + 1),
                        input.readAllBytes());
            }
        }
        assertThat(log).containsKeys(LogFile.checksumName(0), LogFile.checksumName(LAST_VERSION));
        if (layout == Layout.CLEANED) {
            log.keySet().removeIf(name -> name.compareTo(LogFile.checkpointName(6)) < 0);
        }
        return log;
    }

    private static void writeWithSidecars(Snapshot snapshot) throws IOException {
        TableHeader header = snapshot.header();
        List<Action> files = new ArrayList<>();
        snapshot.scanAll(chunk -> files.addAll(chunk.liveActions()));
        snapshot.scanTombstones(tombstones -> {
            tombstones.accept(files::add);
            return files;
        });
        List<Action> top = new ArrayList<>(
                List.of(new CheckpointMetadata(header.version()), header.protocol(), header.metadata()));
        top.addAll(header.transactions().values());
        top.addAll(header.domains().values());
        for (List<Action> part : List.of(files.subList(0, 2), files.subList(2, files.size()))) {
            ByteArrayOutputStream output = new ByteArrayOutputStream();
            try (CheckpointFileWriter writer = new CheckpointFileWriter(
                    output, FileSeal.UNNAMED, header.schema(), Map.of(), UnknownFields.NONE, false, TYPES, "test")) {
                for (Action action : part) {
                    writer.write(action);
                }
            }
            String name = "%s%s.parquet".formatted(header.version(), top.size());
            put(snapshot.table(), "_sidecars/" + name, output.toByteArray());
            top.add(new Sidecar(name, output.size()));
        }
        put(
                snapshot.table(),
                "%020d.checkpoint.%s.json".formatted(header.version(), new UUID(0, 0)),
                ActionWriter.toLines(top));
    }

    private static AddFile file(int id) {
        return AddFile.written(
                "file" + id,
                Map.of("part", Integer.toString(id % 3)),
                1L << id,
                0,
                TestingTables.file(id).stats().orElseThrow());
    }

    private static Snapshots snapshots(long cap) {
        return new Snapshots(
                new SnapshotSettings(cap, Duration.ofHours(1), 1 << 16, ZoneOffset.UTC),
                PARALLEL,
                DiskSpace.NONE,
                Optional.empty());
    }

    private static DeltaTable copy(Map<String, byte[]> log) throws IOException {
        DeltaTable table =
                inFolder(new TableStorage(new MemoryFileSystem(), Location.of("memory:///t"), Optional.empty()));
        for (Map.Entry<String, byte[]> file : log.entrySet()) {
            put(table, file.getKey(), file.getValue());
        }
        return table;
    }

    private static void put(DeltaTable table, String name, byte[] content) throws IOException {
        table.storage().fileSystem().newOutputFile(table.logFile(name)).createOrOverwrite(content);
    }
}
