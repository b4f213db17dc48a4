package dev.sluice.plugin.read.answers;

import dev.sluice.log.files.FileChunk;
import dev.sluice.log.pruning.ColumnFacts;
import dev.sluice.plugin.handle.AnswerColumn;
import jakarta.annotation.Nullable;

/** What the log says of one aggregate of one group. It sees every file before it is asked about any. */
sealed interface Tally permits CountTally, ExtremeTally {
    static Tally of(AnswerColumn aggregate) {
        return aggregate
                .end()
                .<Tally>map(end -> new ExtremeTally(aggregate.argument().orElseThrow(), end))
                .orElseGet(CountTally::new);
    }

    /** @param argument null for {@code count(*)} */
    void add(FileChunk files, @Nullable ColumnFacts argument, int file);

    /** Whether no file has to be read. */
    boolean isSettled();

    Demand demand(FileChunk files, @Nullable ColumnFacts argument, int file);

    /** The aggregate over the files that need not be read, as a native value of its type. */
    @Nullable
    Object known();

    enum Demand {
        NONE,
        /** One file of these is likely to make the others needless. */
        ONE_OF_EQUALS,
        READ
    }
}
