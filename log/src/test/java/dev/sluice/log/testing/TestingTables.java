package dev.sluice.log.testing;

import static io.trino.type.InternalTypeManager.TESTING_TYPE_MANAGER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionWriter;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.action.UnknownFields;
import dev.sluice.log.checkpoint.Checkpoints;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.disk.DiskSpace;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.SnapshotSettings;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.table.CommitOutcome;
import dev.sluice.log.table.CommitText;
import dev.sluice.log.table.DeltaTable;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Tables of one column, {@code id}, whose files need exist only in the log. Each file holds the one id that it is named for. */
public final class TestingTables {
    private TestingTables() {}

    public static Parallel parallel() {
        return new Parallel(task -> Thread.ofVirtual().start(task), 2);
    }

    public static Snapshots snapshots() {
        return snapshots(1 << 26);
    }

    public static Snapshots snapshots(long maxRetainedBytes) {
        return new Snapshots(
                new SnapshotSettings(maxRetainedBytes, Duration.ofHours(1), 1 << 16, ZoneOffset.UTC),
                parallel(),
                DiskSpace.NONE,
                Optional.empty());
    }

    /** @param keysAndValues of the table's properties */
    public static Metadata metadata(String... keysAndValues) {
        Map<String, String> properties = new TreeMap<>();
        for (int key = 0; key < keysAndValues.length; key += 2) {
            properties.put(keysAndValues[key], keysAndValues[key + 1]);
        }
        return new Metadata(
                "table",
                Optional.empty(),
                Optional.empty(),
                Metadata.PARQUET,
                Map.of(),
                new DeltaStruct(List.of(new DeltaField("id", DeltaPrimitive.LONG))).toJson(),
                List.of(),
                properties,
                OptionalLong.empty(),
                UnknownFields.NONE);
    }

    public static Protocol protocol(String... writerFeatures) {
        return new Protocol(1, 7, Set.of(), Set.of(writerFeatures));
    }

    /** Ten bytes and two rows. */
    public static AddFile file(long id) {
        return AddFile.written(
                "file" + id,
                Map.of(),
                10,
                0,
                "{\"numRecords\":2,\"minValues\":{\"id\":%s},\"maxValues\":{\"id\":%s},\"nullCount\":{\"id\":0}}"
                        .formatted(id, id));
    }

    public static RemoveFile removal(DeltaTable table, AddFile file) {
        return file.remove(table.clock().millis(), true);
    }

    /** Commits as another engine would, without rules, seal or checksum. Returns the version. */
    public static long commit(DeltaTable table, Action... actions) {
        long version = table.log().listAll().latestVersion().orElse(-1) + 1;
        assertThat(table.log().commit(version, text(actions))).isInstanceOf(CommitOutcome.Won.class);
        return version;
    }

    /** The actions, behind a commit's own id unless they start with their provenance. */
    public static CommitText text(Action... actions) {
        List<Action> lines = new ArrayList<>(List.of(actions));
        if (lines.isEmpty() || !(lines.getFirst() instanceof CommitInfo)) {
            lines.addFirst(new CommitInfo(
                    LogJson.newObject().put("txnId", UUID.randomUUID().toString())));
        }
        return CommitText.of(ActionWriter.toLines(lines));
    }

    public static void checkpoint(Snapshot snapshot) {
        new Checkpoints(new TypeMapping(TESTING_TYPE_MANAGER, 6, false), false, "test").write(snapshot);
    }

    /** Sorted by path, and equal to the {@link #file files} that were added. */
    public static List<AddFile> liveFiles(Snapshot snapshot) {
        Queue<AddFile> files = new ConcurrentLinkedQueue<>();
        snapshot.scanAll(chunk -> files.addAll(chunk.liveActions()));
        return files.stream()
                .map(file -> file.withDataChange(true))
                .sorted(Comparator.comparing(AddFile::path))
                .toList();
    }
}
