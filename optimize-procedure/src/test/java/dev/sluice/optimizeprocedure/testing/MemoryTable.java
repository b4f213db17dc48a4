package dev.sluice.optimizeprocedure.testing;

import static com.google.common.collect.MoreCollectors.onlyElement;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.sluice.datafile.index.Indexes;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.action.UnknownFields;
import dev.sluice.log.deletionvector.VectorNames;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.testing.MemoryLog;
import dev.sluice.log.testing.TestingTables;
import dev.sluice.log.transaction.CommitLoop;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TestingCommitContext;
import dev.sluice.optimizeprocedure.clone.TableClone;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.handshake.Claim;
import dev.sluice.optimizeprocedure.handshake.CloneIdentity;
import dev.sluice.optimizeprocedure.handshake.Existence;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.origin.CloneMode;
import dev.sluice.optimizeprocedure.origin.Origin;
import dev.sluice.optimizeprocedure.restore.Restore;
import dev.sluice.optimizeprocedure.vacuum.Vacuum;
import dev.sluice.optimizeprocedure.vacuum.VacuumMode;
import io.trino.spi.connector.SchemaTableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One table of a {@link MemoryLake}. Another engine writes its rows, and each step takes a few seconds. */
public record MemoryTable(MemoryLake lake, String name, DeltaTable table) {
    private static final Duration STEP = Duration.ofSeconds(5);

    public SchemaTableName sqlName() {
        return new SchemaTableName("s", name);
    }

    public TableFolder folder() {
        return new TableFolder(table);
    }

    public MemoryLog log() {
        return lake.store().log(table);
    }

    public Snapshot latest() {
        return lake.snapshots().latest(table);
    }

    public Snapshot at(long version) {
        return lake.snapshots().at(table, version);
    }

    public TableHeader header() {
        return latest().header();
    }

    public long commit(Action... actions) {
        CommitInfo info = new CommitInfo(LogJson.newObject()
                .put("timestamp", lake.now())
                .put("inCommitTimestamp", lake.now())
                .put("txnId", UUID.randomUUID().toString()));
        long version =
                TestingTables.commit(table, Lists.<Action>asList(info, actions).toArray(Action[]::new));
        lake.pass(STEP);
        return version;
    }

    /** Creates the table, or replaces its definition and removes its files. */
    public long define(DeltaStruct schema, List<String> partitionColumns, String... properties) {
        boolean exists = table.log().exists();
        Metadata metadata = new Metadata(
                exists ? header().metadata().id() : UUID.randomUUID().toString(),
                Optional.empty(),
                Optional.empty(),
                Metadata.PARQUET,
                Map.of(),
                schema.toJson(),
                partitionColumns,
                TestingTables.metadata(properties).configuration(),
                OptionalLong.of(0),
                UnknownFields.NONE);
        List<Action> actions = new ArrayList<>(List.of(metadata));
        actions.add(
                exists
                        ? Protocols.upgrade(header().protocol(), metadata, Set.of())
                        : Protocols.lowestFor(metadata, Set.of()));
        if (exists) {
            live().forEach(file -> actions.add(file.remove(lake.now(), true)));
        }
        return commit(actions.toArray(Action[]::new));
    }

    public long set(String... properties) {
        Metadata metadata = header().metadata()
                .withProperties(TestingTables.metadata(properties).configuration());
        return commit(metadata, Protocols.upgrade(header().protocol(), metadata, Set.of()));
    }

    /** The current protocol with further writer features. */
    public Protocol protocolWith(String... features) {
        Protocol listed =
                Protocols.upgrade(header().protocol(), header().metadata(), Set.of(TableFeature.DOMAIN_METADATA));
        return new Protocol(
                listed.minReaderVersion(),
                listed.minWriterVersion(),
                listed.readerFeatures(),
                Sets.union(listed.writerFeatures(), Set.of(features)));
    }

    /** Writes a file that no commit names yet. It has ten bytes and two rows. */
    public AddFile write(String path) {
        lake.store().write(folder().locate(path), new byte[10]);
        return AddFile.written(LogPaths.encode(path), Map.of(), 10, lake.now(), "{\"numRecords\":2}");
    }

    public void writeAll(String... paths) {
        Stream.of(paths).forEach(this::write);
        lake.pass(STEP);
    }

    public long add(String... paths) {
        return commit(Stream.of(paths).map(this::write).toArray(Action[]::new));
    }

    public long remove(String... paths) {
        return commit(Stream.of(paths).map(this::removal).toArray(Action[]::new));
    }

    public RemoveFile removal(String path) {
        return file(path).remove(lake.now(), true);
    }

    /** Deletes a row of a file by a new vector, and returns the path of the vector's file. */
    public String deleteRow(String path) {
        String vectors = VectorNames.fileName(UUID.randomUUID());
        write(vectors);
        DeletionVectorDescriptor vector = VectorNames.relative(
                        new DeletionVectorDescriptor("u", "", OptionalInt.of(1), 1, 1), vectors)
                .orElseThrow();
        commit(removal(path), file(path).withDeletionVector(vector, 2));
        return vectors;
    }

    /** The live file whose path is this one, or ends in it. */
    public AddFile file(String path) {
        return live().stream()
                .filter(file -> ("/" + LogPaths.decode(file.path())).endsWith("/" + path))
                .collect(onlyElement());
    }

    public List<AddFile> live() {
        return TestingTables.liveFiles(latest());
    }

    /** As the log spells them. */
    public List<String> livePaths() {
        return Lists.transform(live(), AddFile::path);
    }

    /** All that the folder holds outside the log. */
    public Set<String> files() {
        return lake.store().files(table);
    }

    public void delete(String path) {
        try {
            lake.store().fileSystem().deleteFile(folder().locate(path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Makes the whole folder vanish, as that of a disk that is not mounted does. */
    public void vanish() {
        try {
            lake.store().fileSystem().deleteDirectory(table.root());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        lake.snapshots().invalidate(table);
    }

    /** Writes a checkpoint, and deletes the commits before it. */
    public void cleanUpLog() {
        Snapshot latest = latest();
        TestingTables.checkpoint(latest);
        LongStream.range(0, latest.version()).forEach(version -> delete("_delta_log/" + LogFile.commitName(version)));
        lake.snapshots().invalidate(table);
    }

    public JsonNode info(long version) {
        return LoggedCommit.read(
                        table, table.log().list(version, version).commits().get(version))
                .info()
                .json();
    }

    /** Fails unless every data file and vector of a version exists. */
    public void assertWhole(long version) {
        Job job = lake.job("check");
        Set<String> paths = ConcurrentHashMap.newKeySet();
        job.forEachPath(at(version), paths::add);
        Existence.check(at(version), paths, job);
    }

    public List<String> claims() {
        return folder().noteNames("clones/claim-");
    }

    public List<String> announcements() {
        return folder().noteNames("vacuum/running-");
    }

    /** A full one with no retention. Returns how many files went. */
    public long vacuum() {
        return vacuum(Duration.ZERO, VacuumMode.FULL).get(Vacuum.DELETED_FILES);
    }

    public Map<String, Long> vacuum(Duration retention, VacuumMode mode) {
        return run(new Vacuum(latest(), retention, mode, OptionalLong::empty, lake.job("vacuum of " + name)));
    }

    public Map<String, Long> run(Vacuum vacuum) {
        Map<String, Long> metrics = vacuum.run(
                new IndexMaintenance(new Indexes(Runnable::run, 1 << 20)),
                operation -> publish(Optional.of(latest()), StagedOperation.of(operation, List.of())));
        lake.pass(STEP);
        return metrics;
    }

    public Map<String, Long> restore(long version) {
        Snapshot current = latest();
        Map<String, Long> metrics = new Restore(current, at(version), lake.job("restore of " + name))
                .run(
                        sqlName(),
                        Optional.empty(),
                        Claim.Unwritable.REFUSE,
                        operation -> publish(Optional.of(current), operation));
        lake.pass(STEP);
        return metrics;
    }

    /** A new clone of the latest version. */
    public MemoryTable cloneTo(String target, CloneMode mode) {
        MemoryTable clone = lake.table(target);
        clone.cloneFrom(latest(), mode);
        return clone;
    }

    /** Creates this table, or replaces it. */
    public Map<String, Long> cloneFrom(Snapshot source, CloneMode mode) {
        return cloneFrom(source, mode, Claim.Unwritable.REFUSE);
    }

    public Map<String, Long> cloneFrom(Snapshot source, CloneMode mode, Claim.Unwritable unwritable) {
        boolean exists = table.log().exists();
        String id = exists ? header().metadata().id() : "id of " + name;
        Origin origin = new Origin(id, source.header().metadata().id(), name, mode, false, Optional.empty());
        TableClone clone = new TableClone(source, folder(), id, mode, lake.job("clone to " + name));
        clone.check();
        if (!exists) {
            origin.write(folder());
        }
        SchemaTableName sourceName =
                new SchemaTableName("s", source.table().root().fileName());
        Map<String, Long> metrics = mode == CloneMode.DEEP
                ? clone.commitDeep(sourceName, 1, this::publish)
                : clone.commitShallow(
                        sourceName, new CloneIdentity("s", name, folder().uri(), id), unwritable, this::publish);
        origin.asFinished().write(folder());
        lake.pass(STEP);
        return metrics;
    }

    /** Commits as Sluice does, with all of the table's rules. */
    public void publish(Optional<Snapshot> read, StagedOperation operation) {
        CommitLoop loop = new CommitLoop(lake.snapshots());
        TestingCommitContext context = new TestingCommitContext();
        read.map(snapshot -> loop.begin(snapshot, context))
                .orElseGet(() -> loop.beginNew(table, context))
                .commit(operation);
    }
}
