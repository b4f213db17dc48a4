package dev.sluice.plugin.read.changes;

import static io.trino.spi.type.BigintType.BIGINT;

import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.plugin.catalog.TableErrors;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.function.table.TableFunctionProcessorState;
import io.trino.spi.function.table.TableFunctionSplitProcessor;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Turns a file's pages into rows of the feed.
 *
 * @param constants for each column of the feed, its one value, or empty for the file's next channel
 * @param only the rows to keep, by the positions in the file's last channel
 */
record ChangeProcessor(
        SchemaTableName table, ConnectorPageSource file, List<Optional<Block>> constants, Optional<DeletionVector> only)
        implements TableFunctionSplitProcessor {
    @Override
    public TableFunctionProcessorState process() {
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            return TableErrors.naming(table, this::next);
        }
    }

    private TableFunctionProcessorState next() {
        while (!file.isFinished()) {
            SourcePage page = file.getNextSourcePage();
            if (page != null) {
                only.ifPresent(rows -> keep(page, rows));
                if (page.getPositionCount() > 0) {
                    return TableFunctionProcessorState.Processed.produced(assemble(page));
                }
            }
        }
        return TableFunctionProcessorState.Finished.FINISHED;
    }

    private static void keep(SourcePage page, DeletionVector rows) {
        Block positions = page.getBlock(page.getChannelCount() - 1);
        int[] kept = IntStream.range(0, page.getPositionCount())
                .filter(index -> rows.contains(BIGINT.getLong(positions, index)))
                .toArray();
        page.selectPositions(kept, 0, kept.length);
    }

    private Page assemble(SourcePage page) {
        Block[] blocks = new Block[constants.size()];
        int channel = 0;
        for (int column = 0; column < blocks.length; column++) {
            Optional<Block> constant = constants.get(column);
            blocks[column] = constant.isPresent()
                    ? RunLengthEncodedBlock.create(constant.get(), page.getPositionCount())
                    : page.getBlock(channel++);
        }
        return new Page(page.getPositionCount(), blocks);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
