package dev.sluice.plugin.read.computed;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import dev.sluice.plugin.handle.Scan;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import io.trino.spi.predicate.TupleDomain;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The rows of a table that pass a filter. Unlike the table's own filter it parts the rows of a file, so this is never the
 * scan of rows that are deleted or rewritten.
 *
 * @param conditions are tried only on rows inside the ranges
 */
public record ComputedRows(SluiceTable table, TupleDomain<SluiceColumn> ranges, List<Formula> conditions)
        implements Scan {
    public static ComputedRows of(SluiceTable table) {
        return new ComputedRows(table, TupleDomain.all(), List.of());
    }

    public ComputedRows withTable(SluiceTable other) {
        return new ComputedRows(other, ranges, conditions);
    }

    /** With the table's scan narrowed to what these need. */
    public ComputedRows giving(Collection<Formula> outputs) {
        return withTable(table.withProjection(columnsFor(outputs)));
    }

    /** The table's columns that must be read for these, and for the filter. */
    public Set<SluiceColumn> columnsFor(Collection<Formula> outputs) {
        return Stream.concat(
                        rangedColumns(),
                        Stream.concat(conditions.stream(), outputs.stream()).flatMap(Formula::columns))
                .collect(toImmutableSet());
    }

    /** The ranges that every row lies in. */
    public TupleDomain<SluiceColumn> allRanges() {
        return table.filter().enforced().intersect(ranges);
    }

    private Stream<SluiceColumn> rangedColumns() {
        return ranges.getDomains().orElse(Map.of()).keySet().stream();
    }

    @Override
    public String toString() {
        String filter = Streams.concat(
                        rangedColumns().map(SluiceColumn::name),
                        conditions.stream().map(Formula::toString))
                .collect(joining(", "));
        return table + (filter.isEmpty() ? "" : " filtered by [%s]".formatted(filter));
    }
}
