package dev.sluice.log.transaction;

import static io.trino.spi.type.BigintType.BIGINT;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.StoreGuard;
import dev.sluice.log.testing.TestingTables;
import io.trino.filesystem.Location;
import io.trino.filesystem.local.LocalFileSystem;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** One server that commits to the tables of {@link TestingTables}. */
public final class TestingWriter {
    private final Snapshots snapshots;
    private final CommitLoop loop;
    private final TestingCommitContext context;

    public TestingWriter() {
        this(TestingTables.snapshots());
    }

    public TestingWriter(Snapshots snapshots, CommitHook... hooks) {
        this.snapshots = snapshots;
        this.loop = new CommitLoop(snapshots);
        this.context = new TestingCommitContext(hooks);
    }

    public TableTransaction begin(Snapshot read) {
        return loop.begin(read, context);
    }

    public TableTransaction beginBatch(Snapshot read, String application, long version) {
        return loop.begin(read, context.asBatch(application, version));
    }

    public void create(DeltaTable table, StagedOperation change) {
        loop.beginNew(table, context).commit(change);
    }

    /** Returns version 0. */
    public Snapshot create(DeltaTable table, Action... actions) {
        create(table, change(OperationKind.CREATE_TABLE, actions));
        return snapshots.latest(table);
    }

    public long commit(Snapshot read, StagedOperation change) {
        return begin(read).commit(change).orElseThrow();
    }

    public long commit(DeltaTable table, StagedOperation change) {
        return commit(snapshots.latest(table), change);
    }

    public static StagedOperation change(OperationKind kind, Action... actions) {
        return StagedOperation.of(new Operation(kind), List.of(actions));
    }

    public static StagedOperation write(Action... actions) {
        return change(OperationKind.WRITE, actions);
    }

    public static DeltaTable onDisk(Path root, String table) {
        return inFolder(
                new TableStorage(new LocalFileSystem(root), Location.of("local:///" + table), Optional.of(root)));
    }

    static DeltaTable inFolder(TableStorage storage) {
        return DeltaTable.inFolder(storage, new StoreGuard(true));
    }

    /** As a server reads them that has held nothing. */
    public static List<AddFile> liveFiles(DeltaTable table) {
        return TestingTables.liveFiles(TestingTables.snapshots().latest(table));
    }

    public static AddFile withVector(AddFile file, int deletedRows) {
        return file.withDeletionVector(
                new DeletionVectorDescriptor("u", "a".repeat(20), OptionalInt.of(deletedRows), 30, deletedRows), 5);
    }

    static List<FilePruner> idsBelow(TableStorage storage, long end) {
        return List.of(new FilePruner(
                storage,
                TupleDomain.withColumnDomains(Map.of(
                        new FileColumn.Data(
                                ColumnRef.of(new DeltaField("id", DeltaPrimitive.LONG), ColumnMappingMode.NONE)),
                        Domain.create(ValueSet.ofRanges(Range.lessThan(BIGINT, end)), false))),
                Optional.empty()));
    }
}
