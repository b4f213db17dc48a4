package dev.sluice.optimizeprocedure.staged;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.primitives.ImmutableIntArray;
import dev.sluice.datafile.column.RowTracking;
import dev.sluice.datafile.read.ConstantColumns;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.datafile.write.ChangeType;
import dev.sluice.datafile.write.FileKind;
import dev.sluice.datafile.write.TableWriter;
import dev.sluice.datafile.write.WriteTarget;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.deletionvector.DeletionVectors;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.optimizeprocedure.compaction.SourceFile;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import io.trino.plugin.base.util.Closables;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes the change files of a transaction. A commit has no order within it, so they hold one change for each row: from
 * what it was before the first statement to what it is after the last.
 */
public final class NetChanges {
    private final Workbench bench;
    private final WriteTarget target;
    private final RowOrigins origins;
    private final TableSchema schema;
    private final ReadRequest request;
    /** The ids of the table's rows that live on in new files. */
    private final DeletionVector.Builder copiedRows = new DeletionVector.Builder();

    private final DeletionVector.Builder updatedRows = new DeletionVector.Builder();

    /** Rows of one file, with the channels that follow its columns. */
    private record Rows(SourcePage page) {
        Block ids() {
            return page.getBlock(page.getChannelCount() - 3);
        }

        Block versions() {
            return page.getBlock(page.getChannelCount() - 2);
        }

        Block positions() {
            return page.getBlock(page.getChannelCount() - 1);
        }
    }

    private NetChanges(Workbench bench, WriteTarget target, RowOrigins origins) {
        this.bench = bench;
        this.target = target;
        this.origins = origins;
        this.schema = target.schema();
        this.request = bench.request(
                schema,
                ImmutableList.copyOf(
                        Iterables.concat(schema.dataRefs(), origins.columns().refs())),
                true);
    }

    /** None if whole files tell the changes. A failure leaves no file. */
    public static List<ChangeFile> write(Workbench bench, WriteTarget target, RowOrigins origins, StagedOperation net) {
        return new NetChanges(bench, target, origins).writeAll(net);
    }

    private List<ChangeFile> writeAll(StagedOperation net) {
        List<AddFile> newFiles =
                net.actions(AddFile.class).filter(origins::isNew).toList();
        Map<String, DeletionVectorDescriptor> vectors = net.actions(AddFile.class)
                .filter(file -> file.deletionVector().isPresent())
                .collect(toImmutableMap(
                        AddFile::path, file -> file.deletionVector().orElseThrow()));
        bench.parallel()
                .forEach(
                        newFiles.stream()
                                .filter(file -> !origins.hasOnlyInsertedRows(file))
                                .toList(),
                        file -> read(SourceFile.of(file), this::noteOrigins));
        DeletionVector copied = copiedRows.build();
        DeletionVector updated = updatedRows.build();
        if (vectors.isEmpty() && copied.isEmpty() && updated.isEmpty()) {
            return List.of();
        }

        TableWriter writer = new TableWriter(
                bench.storage(),
                target,
                FileKind.CHANGES,
                schema.struct().fields().stream()
                        .map(column -> bench.types().toTrino(column.type()))
                        .toList(),
                bench.writerSettings(),
                bench.sortSettings(),
                bench.pageIndexers(),
                bench.types());
        try {
            Consumer<List<RemoveFile>> recordAll = files -> bench.parallel()
                    .forEach(
                            files,
                            file -> recordOld(
                                    writer, file, Optional.ofNullable(vectors.get(file.path())), copied, updated));
            recordAll.accept(net.actions(RemoveFile.class).toList());
            net.streamed().forEachBatch(batch -> recordAll.accept(Lists.transform(batch, RemoveFile.class::cast)));
            bench.parallel().forEach(newFiles, file -> recordNew(writer, file));
            return writer.finish().stream()
                    .map(file -> new ChangeFile(file.path(), file.partitionValues(), file.size()))
                    .toList();
        } catch (RuntimeException e) {
            throw Closables.closeAllSuppress(e, writer::abort);
        }
    }

    private void noteOrigins(Rows rows) {
        Block ids = rows.ids();
        Block versions = rows.versions();
        synchronized (this) {
            for (int row = 0; row < ids.getPositionCount(); row++) {
                if (!ids.isNull(row)) {
                    (versions.isNull(row) ? updatedRows : copiedRows).add(BIGINT.getLong(ids, row));
                }
            }
        }
    }

    /** @param vector present if the file stays in the table */
    private void recordOld(
            TableWriter writer,
            RemoveFile file,
            Optional<DeletionVectorDescriptor> vector,
            DeletionVector copied,
            DeletionVector updated) {
        Optional<DeletionVector> ended = vector.map(after -> DeletionVectors.read(bench.storage(), after, file.path()));
        OptionalLong firstId = origins.firstId(file);
        read(SourceFile.of(file), rows -> {
            Block positions = rows.positions();
            Block ids = RowTracking.rowIds(rows.ids(), positions, firstId);
            record(writer, rows.page(), file.path(), file.partitionValues().orElseThrow(), row -> {
                if (ended.isPresent() && !ended.get().contains(BIGINT.getLong(positions, row))) {
                    return null;
                }
                if (ids.isNull(row)) {
                    return ChangeType.DELETE;
                }
                long id = BIGINT.getLong(ids, row);
                if (copied.contains(id)) {
                    return null;
                }
                return updated.contains(id) ? ChangeType.UPDATE_PREIMAGE : ChangeType.DELETE;
            });
        });
    }

    private void recordNew(TableWriter writer, AddFile file) {
        read(SourceFile.of(file), rows -> {
            Block ids = rows.ids();
            Block versions = rows.versions();
            record(writer, rows.page(), file.path(), file.partitionValues(), row -> {
                if (ids.isNull(row)) {
                    return ChangeType.INSERT;
                }
                return versions.isNull(row) ? ChangeType.UPDATE_POSTIMAGE : null;
            });
        });
    }

    private void read(SourceFile file, Consumer<Rows> consumer) {
        bench.read(file, 0, file.size(), request, MemoryContext.NO_LIMIT, page -> consumer.accept(new Rows(page)));
    }

    /** A page none of whose rows has changed is never decoded. */
    private void record(
            TableWriter writer,
            SourcePage page,
            String path,
            Map<String, String> partitionValues,
            IntFunction<@Nullable ChangeType> changeOfRow) {
        ImmutableIntArray.Builder changed = ImmutableIntArray.builder();
        BlockBuilder changes = VARCHAR.createBlockBuilder(null, 0);
        for (int row = 0; row < page.getPositionCount(); row++) {
            ChangeType change = changeOfRow.apply(row);
            if (change != null) {
                changed.add(row);
                VARCHAR.writeSlice(changes, change.text());
            }
        }
        int[] rows = changed.build().toArray();
        if (rows.length == 0) {
            return;
        }
        Page whole = ConstantColumns.ofPartition(schema, schema.struct().fields(), bench.types(), partitionValues, path)
                .fill(rows.length, channel -> page.getBlock(channel).copyPositions(rows, 0, rows.length))
                .appendColumn(changes.build());
        synchronized (this) {
            writer.write(whole, partitionValues);
        }
    }
}
