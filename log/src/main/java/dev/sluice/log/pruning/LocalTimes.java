package dev.sluice.log.pruning;

import dev.sluice.log.expression.TimeValues;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAmount;
import java.time.temporal.TemporalField;
import java.util.HashMap;
import java.util.Map;

/** The local times that a partition's generated values allow: those inside an interval that have some calendar fields. */
final class LocalTimes {
    /** Outside these years, writers differ in their calendars and in how they print a year. */
    private static final LocalDateTime FIRST = LocalDateTime.of(1901, 1, 1, 0, 0);

    private static final LocalDateTime END = LocalDateTime.of(9999, 1, 1, 0, 0);

    private final Map<TemporalField, Long> fields = new HashMap<>();
    private long from = Long.MIN_VALUE;
    private long until = Long.MAX_VALUE;

    /** A value that the field cannot have says nothing. */
    void require(TemporalField field, long value) {
        if (field == ChronoField.YEAR) {
            if (value >= FIRST.getYear() && value < END.getYear()) {
                requireWithin(LocalDateTime.of((int) value, 1, 1, 0, 0), Duration.ZERO, Period.ofYears(1));
            }
        } else if (field.range().isValidValue(value)) {
            fields.put(field, value);
        }
    }

    /** @param lateness how much later than {@code start} the period may begin */
    void requireWithin(LocalDateTime start, Duration lateness, TemporalAmount period) {
        if (!start.isBefore(FIRST) && start.isBefore(END)) {
            from = Math.max(from, TimeValues.toMicros(start));
            until = Math.min(until, TimeValues.toMicros(start.plus(lateness).plus(period)));
        }
    }

    /** Whether one of them may lie between two times, which are in microseconds and inclusive. */
    boolean mayLieBetween(long low, long high) {
        if (from >= until) {
            // The columns contradict each other, so they were not generated as they claim.
            return true;
        }
        long first = Math.max(low, from);
        long last = Math.min(high, until - 1);
        if (first > last) {
            return false;
        }
        if (first < TimeValues.toMicros(FIRST) || last >= TimeValues.toMicros(END)) {
            return true;
        }
        LocalDateTime end = TimeValues.ofMicros(last);
        LocalDateTime time = TimeValues.ofMicros(first);
        while (!time.isAfter(end)) {
            if (differs(time, IsoFields.QUARTER_OF_YEAR) || differs(time, ChronoField.MONTH_OF_YEAR)) {
                time = time.toLocalDate().withDayOfMonth(1).plusMonths(1).atStartOfDay();
            } else if (differs(time, ChronoField.DAY_OF_MONTH)) {
                time = time.toLocalDate().plusDays(1).atStartOfDay();
            } else if (differs(time, ChronoField.HOUR_OF_DAY)) {
                time = time.truncatedTo(ChronoUnit.HOURS).plusHours(1);
            } else {
                return true;
            }
        }
        return false;
    }

    private boolean differs(LocalDateTime time, TemporalField field) {
        Long wanted = fields.get(field);
        return wanted != null && wanted != time.getLong(field);
    }
}
