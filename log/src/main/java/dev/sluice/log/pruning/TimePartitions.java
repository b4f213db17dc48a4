package dev.sluice.log.pruning;

import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import dev.sluice.log.expression.Derivation;
import dev.sluice.log.expression.TimeValues;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.Slice;
import io.trino.spi.predicate.Domain;
import io.trino.spi.type.Timestamps;
import java.time.Duration;
import java.time.LocalDate;
import java.time.Period;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/** Holds the partition columns that were generated from one date or time against that column's domain. */
final class TimePartitions {
    /** The log does not record the writer's zone, and this is the widest offset that Spark accepts. */
    private static final Duration WIDEST_OFFSET = Duration.ofHours(18);

    /** A local time that passes through a zone also moves where it falls in a gap, and the longest was a day. */
    private static final Duration WIDEST_GAP = Duration.ofHours(24);

    private static final int MAX_RANGES = 256;

    private final KeyRanges.NumberRanges ranges;
    private final long microsPerKey;
    private final boolean isInstant;

    /** The columns of one clock saw the same local time, so they narrow it together. */
    private final Map<Clock, List<Part>> clocks = new LinkedHashMap<>();

    private record Clock(Duration slack, OptionalInt onlyColumn) {}

    private record Part(int column, BiConsumer<LocalTimes, Object> narrow) {}

    TimePartitions(DeltaType source, Domain domain) {
        this.ranges = new KeyRanges.NumberRanges(
                source, domain.simplify(MAX_RANGES).getValues().getRanges().getOrderedRanges());
        this.microsPerKey = source == DeltaPrimitive.DATE ? Timestamps.MICROSECONDS_PER_DAY : 1;
        this.isInstant = source == DeltaPrimitive.TIMESTAMP;
    }

    static boolean isTime(DeltaType type) {
        return type == DeltaPrimitive.DATE || type == DeltaPrimitive.TIMESTAMP || type == DeltaPrimitive.TIMESTAMP_NTZ;
    }

    /** @param column its place among the values that {@link #mayMatch} gets */
    void add(int column, DeltaType type, Derivation derivation) {
        boolean holdsDigits = type == DeltaPrimitive.STRING
                || type == DeltaPrimitive.SHORT
                || type == DeltaPrimitive.INTEGER
                || type == DeltaPrimitive.LONG;
        switch (derivation) {
            case Derivation.Field part
            when holdsDigits ->
                add(
                        clock(false),
                        column,
                        (times, value) -> Optional.ofNullable(Longs.tryParse(text(value)))
                                .ifPresent(number -> times.require(part.field(), number)));
            case Derivation.Format format
            when holdsDigits ->
                PrintedTime.of(format.pattern())
                        .ifPresent(printed ->
                                add(clock(true), column, (times, value) -> printed.narrow(times, text(value))));
            case Derivation.Truncation start
            when type == DeltaPrimitive.DATE && start.period() instanceof Period ->
                add(
                        clock(start.throughInstant()),
                        column,
                        (times, day) -> times.requireWithin(
                                LocalDate.ofEpochDay((Long) day).atStartOfDay(), Duration.ZERO, start.period()));
            case Derivation.Truncation start
            when type == DeltaPrimitive.TIMESTAMP || type == DeltaPrimitive.TIMESTAMP_NTZ ->
                // The value is an instant or, written without a zone, a local time. It agrees with no other column.
                add(
                        new Clock(clock(true).slack(), OptionalInt.of(column)),
                        column,
                        (times, micros) ->
                                times.requireWithin(TimeValues.ofMicros((Long) micros), WIDEST_OFFSET, start.period()));
            default -> {}
        }
    }

    private void add(Clock clock, int column, BiConsumer<LocalTimes, Object> narrow) {
        clocks.computeIfAbsent(clock, _ -> new ArrayList<>()).add(new Part(column, narrow));
    }

    private Clock clock(boolean throughInstant) {
        Duration ofLocalTime = throughInstant ? WIDEST_GAP : Duration.ZERO;
        return new Clock(isInstant ? WIDEST_OFFSET : ofLocalTime, OptionalInt.empty());
    }

    private static String text(Object value) {
        return value instanceof Slice slice ? slice.toStringUtf8() : value.toString();
    }

    /** Every function here gives NULL for NULL, so a value proves that the source has one. A NULL proves nothing. */
    boolean mayMatch(List<Object> values) {
        for (Map.Entry<Clock, List<Part>> clock : clocks.entrySet()) {
            LocalTimes times = new LocalTimes();
            boolean hasValue = false;
            for (Part part : clock.getValue()) {
                Object value = values.get(part.column());
                if (value != null) {
                    part.narrow().accept(times, value);
                    hasValue = true;
                }
            }
            if (hasValue
                    && !overlaps(
                            times, TimeUnit.MICROSECONDS.convert(clock.getKey().slack()))) {
                return false;
            }
        }
        return true;
    }

    private boolean overlaps(LocalTimes times, long slack) {
        return ranges.anyMatch((low, high) -> times.mayLieBetween(
                LongMath.saturatedSubtract(LongMath.saturatedMultiply(low, microsPerKey), slack),
                LongMath.saturatedAdd(LongMath.saturatedMultiply(high, microsPerKey), slack)));
    }
}
