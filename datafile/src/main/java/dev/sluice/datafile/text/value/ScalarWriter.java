package dev.sluice.datafile.text.value;

import io.trino.spi.block.BlockBuilder;
import org.jspecify.annotations.Nullable;

/** Appends text to a block as a value of one type. An instance serves one thread. */
public interface ScalarWriter {
    /** Returns null if it has appended the value. Otherwise it has appended nothing. */
    @Nullable
    Misfit write(char[] text, int from, int to, BlockBuilder output);
}
