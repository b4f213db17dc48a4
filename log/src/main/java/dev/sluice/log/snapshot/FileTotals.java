package dev.sluice.log.snapshot;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import java.util.BitSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** @param rows live rows, if every file has a count */
public record FileTotals(long files, long bytes, long deletedRows, OptionalLong rows) {
    public static final FileTotals EMPTY = new FileTotals(0, 0, 0, OptionalLong.of(0));

    public static FileTotals of(FileChunk chunk, BitSet positions) {
        long bytes = 0;
        long rows = 0;
        long deletedRows = 0;
        boolean counted = true;
        for (int position = positions.nextSetBit(0); position >= 0; position = positions.nextSetBit(position + 1)) {
            OptionalLong live = chunk.liveRowCount(position);
            counted &= live.isPresent();
            rows += live.orElse(0);
            deletedRows += chunk.deletedRowCount(position);
            bytes += chunk.size(position);
        }
        return new FileTotals(
                positions.cardinality(), bytes, deletedRows, counted ? OptionalLong.of(rows) : OptionalLong.empty());
    }

    /** Counts the files that a scan passes on. */
    public static FileTotals of(Consumer<Consumer<LiveChunk>> scan) {
        AtomicReference<FileTotals> totals = new AtomicReference<>(EMPTY);
        scan.accept(chunk -> totals.accumulateAndGet(of(chunk.files(), chunk.live()), FileTotals::plus));
        return totals.get();
    }

    public FileTotals plus(FileTotals other) {
        boolean counted = rows.isPresent() && other.rows.isPresent();
        return new FileTotals(
                files + other.files,
                bytes + other.bytes,
                deletedRows + other.deletedRows,
                counted ? OptionalLong.of(rows.getAsLong() + other.rows.getAsLong()) : OptionalLong.empty());
    }

    /** Right if an add names no live file and a remove names one, with its size. The rows stay as they are. */
    public FileTotals after(Action action) {
        return switch (action) {
            case AddFile add -> shifted(1, add.size(), add.deletionVector());
            case RemoveFile remove -> shifted(-1, remove.size().orElse(0), remove.deletionVector());
            default -> this;
        };
    }

    private FileTotals shifted(int sign, long size, Optional<DeletionVectorDescriptor> vector) {
        long deleted = vector.map(DeletionVectorDescriptor::cardinality).orElse(0L);
        return new FileTotals(files + sign, bytes + sign * size, deletedRows + sign * deleted, rows);
    }

    boolean hasSameFilesAs(FileTotals other) {
        return files == other.files && bytes == other.bytes && deletedRows == other.deletedRows;
    }

    String describe() {
        return "%s data files of %s bytes%s"
                .formatted(files, bytes, deletedRows == 0 ? "" : " with %s deleted rows".formatted(deletedRows));
    }
}
