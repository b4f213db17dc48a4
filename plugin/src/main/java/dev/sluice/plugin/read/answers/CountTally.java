package dev.sluice.plugin.read.answers;

import dev.sluice.log.files.FileChunk;
import dev.sluice.log.pruning.ColumnFacts;
import jakarta.annotation.Nullable;
import java.util.OptionalLong;

final class CountTally implements Tally {
    private long count;
    private boolean settled = true;

    @Override
    public void add(FileChunk files, @Nullable ColumnFacts argument, int file) {
        OptionalLong rows = rows(files, argument, file);
        count = Math.addExact(count, rows.orElse(0));
        settled &= rows.isPresent();
    }

    @Override
    public boolean isSettled() {
        return settled;
    }

    @Override
    public Demand demand(FileChunk files, @Nullable ColumnFacts argument, int file) {
        return rows(files, argument, file).isPresent() ? Demand.NONE : Demand.READ;
    }

    @Override
    public Object known() {
        return count;
    }

    private static OptionalLong rows(FileChunk files, @Nullable ColumnFacts argument, int file) {
        return argument == null ? files.liveRowCount(file) : argument.valueCount(file);
    }
}
