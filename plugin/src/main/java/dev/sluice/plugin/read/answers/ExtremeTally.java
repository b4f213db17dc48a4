package dev.sluice.plugin.read.answers;

import dev.sluice.log.bounds.End;
import dev.sluice.log.bounds.OrderKey;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.pruning.ColumnFacts;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.plugin.handle.SluiceColumn;
import jakarta.annotation.Nullable;

/** A minimum or maximum. Trino's ignore NaN unless there is no other value, so a NaN that the bounds hide changes nothing. */
final class ExtremeTally implements Tally {
    private final SluiceColumn column;
    private final End end;

    /** The best bound that is a value. */
    private @Nullable OrderKey exact;

    /** The best bound that may be none. */
    private @Nullable OrderKey open;

    /** The best key that some value is sure to reach. */
    private @Nullable OrderKey sure;

    /** The best bound that is likely to be a value. It decides only whether reading is worth it. */
    private @Nullable OrderKey likely;

    ExtremeTally(SluiceColumn column, End end) {
        this.column = column;
        this.end = end;
    }

    @Override
    public void add(FileChunk files, ColumnFacts argument, int file) {
        if (!argument.mayHoldValue(file)) {
            return;
        }
        OrderKey bound = argument.outer(file, end);
        if (argument.isExact(file, end)) {
            exact = best(exact, bound);
            return;
        }
        open = best(open, bound);
        argument.inner(file, end).ifPresent(key -> sure = best(sure, key));
        if (argument.isProbablyExact(file, end)) {
            likely = best(likely, bound);
        }
    }

    private OrderKey best(@Nullable OrderKey soFar, OrderKey key) {
        return soFar == null ? key : end.outermost(soFar, key);
    }

    @Override
    public boolean isSettled() {
        return open == null || !mayWin(open);
    }

    private boolean mayWin(OrderKey bound) {
        return (exact == null || end.isBeyond(bound, exact)) && (sure == null || !end.isBeyond(sure, bound));
    }

    @Override
    public Demand demand(FileChunk files, ColumnFacts argument, int file) {
        if (!argument.mayHoldValue(file) || argument.isExact(file, end) || !mayWin(argument.outer(file, end))) {
            return Demand.NONE;
        }
        return likely == null || end.isBeyond(argument.outer(file, end), likely) ? Demand.READ : Demand.ONE_OF_EQUALS;
    }

    @Override
    public @Nullable Object known() {
        return exact == null
                ? null
                : StoredValues.toTrino(
                        column.type(), exact.toStored(column.ref().type()));
    }
}
