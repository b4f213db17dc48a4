package dev.sluice.plugin.handle;

import java.util.Optional;

/**
 * What a query makes of a scan's rows, where that lets the scan open fewer files. It is never part of the predicate:
 * to a conflict check, the rows that were left unread were read all the same.
 */
public record Reduction(Optional<Aggregation> aggregation, Optional<RowLimit> limit) {
    public static final Reduction NONE = new Reduction(Optional.empty(), Optional.empty());

    public static Reduction of(Aggregation aggregation) {
        return new Reduction(Optional.of(aggregation), Optional.empty());
    }

    public static Reduction of(RowLimit limit) {
        return new Reduction(Optional.empty(), Optional.of(limit));
    }

    public boolean isNone() {
        return equals(NONE);
    }

    @Override
    public String toString() {
        return aggregation
                .map(answer -> " answering [" + answer + "]")
                .or(() -> limit.map(rows -> " [" + rows + "]"))
                .orElse("");
    }
}
