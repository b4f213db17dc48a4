package dev.sluice.datafile.cached;

import dev.sluice.cache.read.CachedFile;
import dev.sluice.datafile.column.Conversion;
import dev.sluice.datafile.skipping.RowRun;
import io.trino.spi.block.Block;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.Optional;

/**
 * One scan's use of a column in one row group. Its blocks are kept only from the second scan on: holding them costs a copy
 * and the collector's time, which a column that is read once never repays.
 */
public final class DecodedChunk {
    private final CachedFile file;
    private final DecodedColumn column;
    private final long firstRow;
    private @Nullable Boolean worthKeeping;

    public DecodedChunk(CachedFile file, DecodedColumn column, long firstRow) {
        this.file = file;
        this.column = column;
        this.firstRow = firstRow;
    }

    Conversion conversion() {
        return column.conversion();
    }

    Optional<Block> find(List<RowRun> rows) {
        return file.find(column.keyOf(rows), Block.class);
    }

    boolean isWorthKeeping() {
        if (worthKeeping == null) {
            worthKeeping = file.isWantedAgain(List.of(column.identity(), firstRow));
        }
        return worthKeeping;
    }

    void keep(List<RowRun> rows, Block block) {
        file.keep(column.keyOf(rows), block, block.getRetainedSizeInBytes());
    }
}
