package dev.sluice.log.checkpoint.read;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.files.FileKeys;
import dev.sluice.log.files.SupersededFiles;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.spi.block.Block;
import jakarta.annotation.Nullable;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** What a checkpoint's adds come to, counted from the few fields that it takes. Thread-safe. */
public final class CheckpointTotals {
    private final SupersededFiles superseded;
    private final LongAdder files = new LongAdder();
    private final LongAdder bytes = new LongAdder();
    private final LongAdder deletedRows = new LongAdder();

    CheckpointTotals(SupersededFiles superseded) {
        this.superseded = superseded;
    }

    public long files() {
        return files.sum();
    }

    public long bytes() {
        return bytes.sum();
    }

    public long deletedRows() {
        return deletedRows.sum();
    }

    /** Counts an action that was read whole, unless a later commit has ended it. */
    void count(AddFile file) {
        if (!superseded.contains(file.path(), file.deletionVector())) {
            files.increment();
            bytes.add(file.size());
            deletedRows.add(file.deletedRows());
        }
    }

    /** Counts a row group but for the rows that it returns, which may have been ended. Paths are read only after a remove. */
    BitSet countUntouched(CheckpointFile file, BlockMetadata group, Parallel parallel) {
        Optional<AddField> size = field(file, group, DeltaPrimitive.LONG, "size");
        Optional<AddField> deleted = field(file, group, DeltaPrimitive.LONG, "deletionVector", "cardinality");
        Optional<AddField> path =
                field(file, group, DeltaPrimitive.STRING, "path").filter(_ -> superseded.hasRemoves());
        if (size.isEmpty() || (superseded.hasRemoves() && path.isEmpty())) {
            return RowProbe.allRows(group);
        }
        List<AddField> fields =
                Stream.of(size, deleted, path).flatMap(Optional::stream).toList();
        return RowProbe.narrow(
                file,
                group,
                RowProbe.allRows(group),
                fields,
                parallel,
                (blocks, positions) -> countUntouched(
                        blocks.apply(size.get()),
                        deleted.map(blocks).orElse(null),
                        path.map(blocks).orElse(null),
                        positions));
    }

    private void countUntouched(Block sizes, @Nullable Block deleted, @Nullable Block paths, BitSet positions) {
        long count = 0;
        long size = 0;
        long rows = 0;
        for (int position = positions.nextSetBit(0); position >= 0; position = positions.nextSetBit(position + 1)) {
            if (!sizes.isNull(position) && (paths == null || isUntouched(paths, position))) {
                count++;
                size += BIGINT.getLong(sizes, position);
                rows += deleted == null || deleted.isNull(position) ? 0 : BIGINT.getLong(deleted, position);
                positions.clear(position);
            }
        }
        files.add(count);
        bytes.add(size);
        deletedRows.add(rows);
    }

    private boolean isUntouched(Block paths, int position) {
        return !paths.isNull(position) && !superseded.mayContain(FileKeys.pathHash(VARCHAR.getSlice(paths, position)));
    }

    private static Optional<AddField> field(CheckpointFile file, BlockMetadata group, DeltaType type, String... names) {
        return AddField.chunk(group, List.of(names))
                .filter(chunk -> CheckpointFile.countValues(chunk).orElse(1) > 0)
                .flatMap(chunk -> TypedLeaf.readType(type, chunk.getPrimitiveType()))
                .flatMap(read -> AddField.of(file, List.of(names), read));
    }
}
