package dev.sluice.plugin.read.rewrite;

import static io.trino.spi.type.BigintType.BIGINT;

import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.read.computed.Expressions;
import dev.sluice.plugin.read.computed.Formula;
import dev.sluice.plugin.read.computed.Period;
import dev.sluice.plugin.read.computed.TimePart;
import dev.sluice.plugin.read.computed.Times;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a view groups by. It turns what is the same for all rows of a group into a formula over the stored row.
 *
 * @param stored the column that holds each key
 * @param complete false if the view also groups by something that is no formula
 * @param few whether Trino may be asked to evaluate a call for each group
 */
record Keys(Map<Formula, SluiceColumn> stored, boolean complete, boolean few) {
    Optional<Formula> rewrite(Formula formula) {
        if (stored.containsKey(formula)) {
            return Optional.of(new Formula.Column(stored.get(formula)));
        }
        return switch (formula) {
            case Formula.Literal _ -> Optional.of(formula);
            case Formula.Widened(Type type, Formula number) ->
                rewrite(number).map(key -> new Formula.Widened(type, key));
            case Formula.Start(Period period, Type type, Formula time) ->
                timeWithin(period, time).map(key -> new Formula.Start(period, type, key));
            case Formula.Part(TimePart part, Formula time) ->
                timeWithin(part.period(), time).map(key -> new Formula.Part(part, key));
            case Formula.Call(String function, Type type, List<Formula> operands)
            when few -> Expressions.all(operands, this::rewrite).map(keys -> new Formula.Call(function, type, keys));
            // Arithmetic may overflow on rows that the query would not have tried it on.
            case Formula.Arithmetic _, Formula.Call _, Formula.Column _ -> Optional.empty();
        };
    }

    /** A stored time that lies in the same period as this one. */
    private Optional<Formula> timeWithin(Period period, Formula time) {
        return rewrite(time)
                .or(() -> stored.keySet().stream()
                        .filter(key -> key instanceof Formula.Start start
                                && start.time().equals(time)
                                && start.period().divides(period))
                        .findFirst()
                        .flatMap(this::rewrite));
    }

    /** The stored rows whose groups lie in a column's domain, unless it parts a group. */
    Optional<TupleDomain<SluiceColumn>> rewrite(SluiceColumn column, Domain domain) {
        return stored.entrySet().stream()
                .flatMap(key -> keysOf(key.getKey(), new Formula.Column(column), domain).stream()
                        .map(keys -> TupleDomain.withColumnDomains(Map.of(key.getValue(), keys))))
                .findFirst();
    }

    private static Optional<Domain> keysOf(Formula key, Formula column, Domain domain) {
        return switch (key) {
            case Formula.Start(Period period, Type type, Formula time)
            when time.equals(column) -> new Periods(period, type, start -> Times.write(type, start)).keysOf(domain);
            case Formula.Part(TimePart part, Formula time)
            when part == TimePart.YEAR && time.equals(column) ->
                new Periods(Period.YEAR, BIGINT, part::of).keysOf(domain);
            default -> key.equals(column) ? Optional.of(domain) : Optional.empty();
        };
    }

    /** Whether no two stored rows inside the ranges fall into one group. */
    boolean areDistinctBy(List<Formula> groups, TupleDomain<SluiceColumn> ranges) {
        // Without groups there is a row even for no input.
        return complete
                && (stored.isEmpty() || !groups.isEmpty())
                && stored.values().stream()
                        .allMatch(key -> groups.contains(new Formula.Column(key))
                                || ranges.getDomain(key, key.type()).isNullableSingleValue());
    }
}
