package dev.sluice.datafile.path;

import io.trino.spi.block.Block;
import java.util.List;
import java.util.function.Function;

/** Makes a column of some parts of a stored variant. */
interface PartReader {
    List<Part> parts();

    /** @param blocks decodes a part only when it is asked for */
    Block read(Function<Part, Block> blocks, int rows);
}
