package dev.sluice.datafile.text.scan;

import io.trino.spi.block.BlockBuilder;
import java.io.IOException;
import java.util.List;
import java.util.function.IntConsumer;

public interface RowReader {
    enum Step {
        ROW,
        /** Something that is no row, such as an empty line. */
        SKIPPED,
        END
    }

    /**
     * For a row, appends one value to each of the columns.
     *
     * @param absent is told each channel that got a null because the record lacks it
     */
    Step next(List<BlockBuilder> columns, IntConsumer absent) throws IOException;
}
