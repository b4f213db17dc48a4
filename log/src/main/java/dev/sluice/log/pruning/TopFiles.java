package dev.sluice.log.pruning;

import static java.lang.Math.floorDiv;

import dev.sluice.log.bounds.End;
import dev.sluice.log.bounds.OrderKey;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import io.trino.spi.connector.SortOrder;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * The files that can hold the first rows in an order. One pass finds a key that so many rows are sure to reach; a file
 * that cannot reach it is not needed. A file that ties with it is kept, since later sort keys may prefer its rows.
 */
public final class TopFiles {
    private final FileColumn column;
    private final End end;
    private final OrderKey ofNull;
    private final long rows;
    private final boolean inMilliseconds;

    /** How many rows are sure to reach each key, from the best key on, and no more keys than it takes. */
    private final NavigableMap<OrderKey, Long> promised;

    private long promisedRows;

    /**
     * @param column not of a floating-point type, since no statistics count NaN
     * @param inMilliseconds whether the rows are sorted by times that are cut to milliseconds
     */
    public TopFiles(FileColumn column, SortOrder order, long rows, boolean inMilliseconds) {
        this.column = column;
        this.end = order.isAscending() ? End.LOW : End.HIGH;
        this.ofNull = (order.isNullsFirst() ? end : end.opposite()).limit();
        this.rows = rows;
        this.inMilliseconds = inMilliseconds;
        this.promised = new TreeMap<>(end::compare);
    }

    /** The first pass, which must see every chunk before {@link #narrow} sees any. Thread-safe. */
    public void survey(Selection selection) {
        if (selection.count() > 0) {
            survey(selection, facts(selection.chunk()));
        }
    }

    private synchronized void survey(Selection selection, ColumnFacts facts) {
        FileChunk files = selection.chunk().files();
        selection.positions().stream()
                .filter(file -> selection.verdict(file) == Verdict.ALL_ROWS && mayRaiseThreshold(facts, file))
                .forEach(file -> {
                    long live = files.liveRowCount(file).orElse(0);
                    OrderKey worst = shown(facts.outer(file, end.opposite()));
                    OptionalLong values = facts.valueCount(file);
                    if (values.isEmpty()) {
                        promise(end.opposite().outermost(worst, ofNull), live);
                        return;
                    }
                    promise(ofNull, live - values.getAsLong());
                    if (values.getAsLong() > 0) {
                        promise(facts.inner(file, end).map(this::shown).orElse(worst), 1);
                        promise(worst, values.getAsLong() - 1);
                    }
                });
    }

    private boolean mayRaiseThreshold(ColumnFacts facts, int file) {
        return promisedRows < rows
                || facts.mayHoldNull(file)
                || end.isBeyond(shown(facts.outer(file, end)), promised.lastKey());
    }

    private void promise(OrderKey key, long count) {
        if (count <= 0 || (promisedRows >= rows && !end.isBeyond(key, promised.lastKey()))) {
            return;
        }
        long useful = Math.min(count, rows);
        promised.merge(key, useful, Long::sum);
        promisedRows += useful;
        while (promisedRows - promised.lastEntry().getValue() >= rows) {
            promisedRows -= promised.pollLastEntry().getValue();
        }
    }

    public BitSet narrow(LiveChunk chunk, BitSet candidates) {
        Optional<OrderKey> threshold = threshold();
        if (threshold.isEmpty()) {
            return candidates;
        }
        ColumnFacts facts = facts(chunk);
        BitSet needed = new BitSet();
        candidates.stream()
                .filter(file -> (facts.mayHoldNull(file) && !end.isBeyond(threshold.get(), ofNull))
                        || (facts.mayHoldValue(file) && !end.isBeyond(threshold.get(), shown(facts.outer(file, end)))))
                .forEach(needed::set);
        return needed;
    }

    private synchronized Optional<OrderKey> threshold() {
        return promisedRows >= rows ? Optional.of(promised.lastKey()) : Optional.empty();
    }

    private ColumnFacts facts(LiveChunk chunk) {
        return ColumnFacts.of(chunk, List.of(column)).getFirst();
    }

    private OrderKey shown(OrderKey key) {
        return inMilliseconds ? OrderKey.of(floorDiv(key.number(), 1000)) : key;
    }
}
