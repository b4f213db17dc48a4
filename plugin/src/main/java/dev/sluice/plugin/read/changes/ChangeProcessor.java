package dev.sluice.plugin.read.changes;

import static io.trino.spi.type.BigintType.BIGINT;

import dev.sluice.datafile.read.ConstantColumns;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.plugin.catalog.TableErrors;
import io.trino.spi.block.Block;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.function.table.TableFunctionProcessorState;
import io.trino.spi.function.table.TableFunctionSplitProcessor;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Turns a file's pages into rows of the feed.
 *
 * @param only the rows to keep, by the positions in the file's last channel
 */
record ChangeProcessor(
        SchemaTableName table, ConnectorPageSource file, ConstantColumns constants, Optional<DeletionVector> only)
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
                    return TableFunctionProcessorState.Processed.produced(
                            constants.fill(page.getPositionCount(), page::getBlock));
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

    @Override
    public void close() throws IOException {
        file.close();
    }
}
