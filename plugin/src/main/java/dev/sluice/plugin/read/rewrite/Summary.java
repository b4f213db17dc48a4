package dev.sluice.plugin.read.rewrite;

import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.computed.ComputedRows;
import dev.sluice.plugin.read.computed.Expressions;
import dev.sluice.plugin.read.computed.Formula;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A fresh view that aggregates one table.
 *
 * @param filter the table's rows that it covers
 */
record Summary(SluiceTable storage, long rows, TupleDomain<SluiceColumn> filter, Keys keys, Totals totals) {
    /** One thread rolls them up, in memory. */
    static final long MAX_ROLLED_UP_ROWS = 1_000_000;

    record Wanted(String function, List<Formula> arguments, Type type) {}

    /** @param aggregates in the order in which they were wanted */
    record Match(ViewAnswer scan, List<ViewColumn> aggregates) {}

    /** Whether an aggregate with this filter and these inputs might be answered. */
    boolean mayAnswer(ComputedRows source, List<Formula> inputs) {
        return storedRows(source).isPresent()
                && inputs.stream().allMatch(input -> keys.rewrite(input).isPresent() || totals.areOver(input));
    }

    Optional<Match> answer(ComputedRows source, List<Formula> groupBy, List<Wanted> wanted) {
        return storedRows(source)
                .flatMap(stored -> Expressions.all(groupBy, keys::rewrite).flatMap(groups -> {
                    Optional<Match> asStored = keys.areDistinctBy(groups, stored.ranges())
                            ? match(new ViewAnswer(source.table(), stored, groups, false), wanted)
                            : Optional.empty();
                    return asStored.or(() -> rows > MAX_ROLLED_UP_ROWS
                            ? Optional.empty()
                            : match(new ViewAnswer(source.table(), stored, groups, true), wanted));
                }));
    }

    private Optional<Match> match(ViewAnswer scan, List<Wanted> wanted) {
        return Expressions.all(
                        wanted,
                        aggregate -> Totals.of(aggregate.function(), aggregate.arguments(), totals.required())
                                .flatMap(total -> scan.rollsUp()
                                        ? totals.merged(total, aggregate.type(), keys)
                                        : totals.asStored(total, aggregate.type())))
                .map(aggregates -> new Match(scan, aggregates));
    }

    /** The stored rows that stand for just these rows of the table. */
    private Optional<ComputedRows> storedRows(ComputedRows source) {
        TupleDomain<SluiceColumn> wanted = source.allRanges();
        if (wanted.isNone() || !filter.contains(wanted)) {
            return Optional.empty();
        }
        List<Map.Entry<SluiceColumn, Domain>> narrower =
                List.copyOf(wanted.filter((column, domain) -> !domain.contains(filter.getDomain(column, column.type())))
                        .getDomains()
                        .orElseThrow()
                        .entrySet());
        return Expressions.all(narrower, range -> keys.rewrite(range.getKey(), range.getValue()))
                .map(TupleDomain::intersect)
                .filter(ranges -> !ranges.isNone())
                .flatMap(ranges -> Expressions.all(source.conditions(), keys::rewrite)
                        .map(conditions -> new ComputedRows(
                                storage.withFilter(storage.filter().hinting(ranges)), ranges, conditions)));
    }
}
