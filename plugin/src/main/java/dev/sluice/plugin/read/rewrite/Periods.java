package dev.sluice.plugin.read.rewrite;

import dev.sluice.plugin.read.computed.Expressions;
import dev.sluice.plugin.read.computed.Period;
import dev.sluice.plugin.read.computed.Times;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.Optional;
import java.util.function.Function;

/**
 * Groups of times that a view keeps under one key each.
 *
 * @param key of the period that starts at a time. Later periods have greater keys
 */
record Periods(Period period, Type keyType, Function<LocalDateTime, Object> key) {
    /** The keys of just these times, unless they part a period. */
    Optional<Domain> keysOf(Domain times) {
        return Expressions.all(times.getValues().getRanges().getOrderedRanges(), this::keysOf)
                .map(ranges -> Domain.create(ValueSet.none(keyType).union(ranges), times.isNullAllowed()));
    }

    private Optional<ValueSet> keysOf(Range times) {
        Type type = times.getType();
        Duration step = Times.step(type);
        Optional<LocalDateTime> first = times.getLowValue()
                .map(low -> Times.read(type, low).plus(times.isLowInclusive() ? Duration.ZERO : step));
        Optional<LocalDateTime> beyond = times.getHighValue()
                .map(high -> Times.read(type, high).plus(times.isHighInclusive() ? step : Duration.ZERO));
        if (!first.stream().allMatch(this::isStart) || !beyond.stream().allMatch(this::isStart)) {
            return Optional.empty();
        }
        ValueSet from = ValueSet.ofRanges(first.map(time -> Range.greaterThanOrEqual(keyType, key.apply(time)))
                .orElse(Range.all(keyType)));
        ValueSet until = ValueSet.ofRanges(
                beyond.map(time -> Range.lessThan(keyType, key.apply(time))).orElse(Range.all(keyType)));
        return Optional.of(from.intersect(until));
    }

    private boolean isStart(LocalDateTime time) {
        return period.start(time).equals(time);
    }
}
