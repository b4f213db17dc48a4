package dev.sluice.log.checkpoint.read;

import static java.lang.Math.toIntExact;

import dev.sluice.log.concurrent.Parallel;
import io.trino.parquet.Column;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Finds the rows of a row group whose adds are worth reading whole, by a few of their fields. */
interface RowProbe {
    /** @param parallel for work on batches, while the next are read */
    BitSet find(CheckpointFile file, BlockMetadata group, Parallel parallel);

    /** Keeps those of some rows that pass a test. The test gets a batch's blocks by field, and clears the positions that fail. */
    static BitSet narrow(
            CheckpointFile file,
            BlockMetadata group,
            BitSet rows,
            List<AddField> fields,
            Parallel parallel,
            BiConsumer<Function<AddField, Block>, BitSet> test) {
        BitSet kept = new BitSet();
        List<Column> channels = fields.stream().map(AddField::channel).toList();
        parallel.run(tasks -> file.read(group, channels, Optional.of(rows), (source, firstRow) -> {
            Page page = source.getPage();
            BitSet positions = rows.get(firstRow, firstRow + page.getPositionCount());
            tasks.submit(() -> {
                clearOtherActions(page.getBlock(0), positions);
                test.accept(field -> field.values(page.getBlock(fields.indexOf(field))), positions);
                synchronized (kept) {
                    positions.stream().forEach(position -> kept.set(firstRow + position));
                }
            });
            return !tasks.hasFailed();
        }));
        return kept;
    }

    private static void clearOtherActions(Block adds, BitSet positions) {
        for (int position = 0; adds.mayHaveNull() && position < adds.getPositionCount(); position++) {
            if (adds.isNull(position)) {
                positions.clear(position);
            }
        }
    }

    static BitSet allRows(BlockMetadata group) {
        BitSet rows = new BitSet();
        rows.set(0, toIntExact(group.rowCount()));
        return rows;
    }
}
