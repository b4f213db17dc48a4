package dev.sluice.optimizeprocedure.race;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.type.InternalTypeManager.TESTING_TYPE_MANAGER;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.MoreExecutors;
import dev.sluice.datafile.memory.WriteMemory;
import dev.sluice.datafile.sort.SortSettings;
import dev.sluice.datafile.write.DeletionVectorWriter;
import dev.sluice.datafile.write.FileKind;
import dev.sluice.datafile.write.TableWriter;
import dev.sluice.datafile.write.WriteTarget;
import dev.sluice.datafile.write.WriterSettings;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.bounds.StatisticsDecoder;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.deletionvector.DeletionVectors;
import dev.sluice.log.deletionvector.RecentVectors;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.RowFilter;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.transaction.Author;
import dev.sluice.log.transaction.CommitContext;
import dev.sluice.log.transaction.CommitHook;
import dev.sluice.log.transaction.CommitLoop;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.Read;
import dev.sluice.log.transaction.Reconciler;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.log.transaction.TestingCommitContext;
import dev.sluice.optimizeprocedure.compaction.SourceFile;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import dev.sluice.optimizeprocedure.testing.MemoryLake;
import dev.sluice.optimizeprocedure.testing.MemoryTable;
import io.trino.filesystem.Location;
import io.trino.operator.FlatHashStrategyCompiler;
import io.trino.operator.GroupByHashPageIndexerFactory;
import io.trino.operator.NullSafeHashCompiler;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.parquet.format.CompressionCodec;

/** A serializable table of real files in memory. Each change is worked out at once, and committed when the test says so. */
final class RowTable {
    private static final TypeMapping TYPES = new TypeMapping(TESTING_TYPE_MANAGER, 6, false).exact();
    private static final PageIndexerFactory INDEXERS = new GroupByHashPageIndexerFactory(
            new FlatHashStrategyCompiler(TYPES.typeOperators(), new NullSafeHashCompiler(TYPES.typeOperators())));

    private final MemoryLake lake = new MemoryLake();
    private final MemoryTable table = lake.table("t");
    private final TableStorage storage = table.table().storage();
    private final CommitLoop loop = new CommitLoop(lake.snapshots());
    private final RecentVectors vectors = new RecentVectors();
    private final Set<String> committedFiles = new HashSet<>();
    private final TableSchema schema;
    private final Workbench bench;

    record Row(long id, long value) {}

    RowTable(Path spillFolder) {
        table.define(
                new DeltaStruct(
                        List.of(new DeltaField("id", DeltaPrimitive.LONG), new DeltaField("v", DeltaPrimitive.LONG))),
                List.of(),
                "delta.enableDeletionVectors",
                "true",
                "delta.isolationLevel",
                "Serializable");
        schema = table.latest().schema();
        bench = new Workbench(
                storage,
                TYPES,
                ParquetReaderOptions.defaultOptions(),
                new WriterSettings(
                        ParquetWriterOptions.builder().setMaxRowGroupRowCount(8).build(),
                        CompressionCodec.SNAPPY,
                        1 << 30,
                        16 << 20,
                        100,
                        "483"),
                new SortSettings(64 << 20, spillFolder, new WriteMemory(1 << 30)),
                INDEXERS,
                MoreExecutors.directExecutor(),
                1);
    }

    TableTransaction append(List<Row> rows) {
        TableTransaction transaction = begin();
        transaction.stage(StagedOperation.of(Operation.append(), write(transaction, rows)));
        return transaction;
    }

    /** Deletes the rows with these ids, or adds one to their values. */
    TableTransaction change(Domain ids, boolean delete) {
        TableTransaction transaction = begin();
        List<Action> actions = new ArrayList<>();
        List<Row> updated = new ArrayList<>();
        for (AddFile file : table.live()) {
            Map<Long, Row> chosen = rows(file);
            int live = chosen.size();
            chosen.values().removeIf(row -> !ids.includesNullableValue(row.id()));
            chosen.values().forEach(row -> updated.add(new Row(row.id(), row.value() + 1)));
            if (!chosen.isEmpty()) {
                actions.add(file.remove(lake.now(), true));
                if (chosen.size() < live) {
                    actions.add(without(transaction, file, chosen.keySet()));
                }
            }
        }
        actions.addAll(write(transaction, delete ? List.of() : updated));
        TupleDomain<ColumnRef> ranges = TupleDomain.withColumnDomains(
                Map.of(schema.ref(schema.dataColumns().getFirst()), ids));
        transaction.stage(StagedOperation.of(new Operation(OperationKind.MERGE), actions)
                .readingRows(List.of(new Read(
                        new FilePruner(storage, ranges.transformKeys(FileColumn.Data::new), Optional.empty()),
                        Optional.of(new RowFilter(ranges, Optional.empty()))))));
        return transaction;
    }

    /** Shuffles all rows into two files. */
    TableTransaction compact(Random random) {
        TableTransaction transaction = begin();
        List<Action> actions = new ArrayList<>(Lists.transform(table.live(), file -> file.remove(lake.now(), false)));
        List<Row> rows = rows();
        Collections.shuffle(rows, random);
        for (List<Row> half : Lists.partition(rows, rows.size() / 2 + 1)) {
            write(transaction, half).forEach(file -> actions.add(file.withDataChange(false)));
        }
        transaction.stage(StagedOperation.of(new Operation(OperationKind.OPTIMIZE), actions));
        return transaction;
    }

    List<Row> rows() {
        List<Row> rows = new ArrayList<>();
        table.live().forEach(file -> rows.addAll(rows(file).values()));
        return rows;
    }

    Set<String> storedFiles() {
        return table.files();
    }

    Set<String> committedFiles() {
        return committedFiles;
    }

    private Map<Long, Row> rows(AddFile file) {
        Map<Long, Row> rows = new LinkedHashMap<>();
        bench.read(
                SourceFile.of(file),
                0,
                file.size(),
                bench.request(schema, Lists.transform(schema.dataColumns(), schema::ref), true),
                MemoryContext.NO_LIMIT,
                page -> {
                    for (int row = 0; row < page.getPositionCount(); row++) {
                        rows.put(
                                BIGINT.getLong(page.getBlock(2), row),
                                new Row(BIGINT.getLong(page.getBlock(0), row), BIGINT.getLong(page.getBlock(1), row)));
                    }
                });
        return rows;
    }

    private AddFile without(TableTransaction transaction, AddFile file, Set<Long> positions) {
        DeletionVectorWriter writer = new DeletionVectorWriter(storage);
        DeletionVector ended =
                DeletionVector.of(positions.stream().mapToLong(Long::longValue).toArray());
        AddFile entry = file.withDeletionVector(
                writer.write(
                        DeletionVectors.read(storage, file.deletionVector()).union(ended)),
                StatisticsDecoder.rowCount(file.stats().orElseThrow()));
        writer.finish();
        transaction.own(vectorFile(entry).stream().toList());
        return entry;
    }

    private Optional<Location> vectorFile(AddFile file) {
        return file.deletionVector().flatMap(vector -> DeletionVectors.location(storage, vector));
    }

    private List<AddFile> write(TableTransaction transaction, List<Row> rows) {
        if (rows.isEmpty()) {
            return List.of();
        }
        TableWriter writer = new TableWriter(
                storage,
                new WriteTarget(schema, Map.of(), Set.of(), false, false),
                FileKind.DATA,
                List.of(BIGINT, BIGINT),
                bench.writerSettings(),
                bench.sortSettings(),
                INDEXERS,
                TYPES);
        writer.write(new Page(column(rows, Row::id), column(rows, Row::value)));
        List<AddFile> files = writer.finish();
        transaction.ownAdded(files);
        return files;
    }

    private static Block column(List<Row> rows, ToLongFunction<Row> field) {
        return new LongArrayBlock(
                rows.size(), Optional.empty(), rows.stream().mapToLong(field).toArray());
    }

    private TableTransaction begin() {
        return loop.begin(table.latest(), new Context());
    }

    private final class Context implements CommitContext {
        private final CommitContext plain = new TestingCommitContext();

        @Override
        public Optional<Reconciler> reconciler(Snapshot read, StagedOperation loser) {
            return Optional.of(Race.reconciler(read, loser, bench, TYPES, vectors));
        }

        @Override
        public List<CommitHook> hooks() {
            return List.of(commit -> commit.operation().actions(AddFile.class).forEach(file -> {
                committedFiles.add(file.path());
                vectorFile(file).ifPresent(vector -> committedFiles.add(vector.fileName()));
            }));
        }

        @Override
        public Author author() {
            return plain.author();
        }

        @Override
        public Optional<SetTransaction> batch() {
            return plain.batch();
        }

        @Override
        public OptionalLong observe(OperationKind kind, Supplier<OptionalLong> commit) {
            return plain.observe(kind, commit);
        }

        @Override
        public TrinoException explain(TrinoException failure) {
            return plain.explain(failure);
        }

        @Override
        public void discard(TableStorage folder, List<Location> files) {
            plain.discard(folder, files);
        }
    }
}
