package dev.sluice.log.expression;

import static dev.sluice.log.schema.DeltaPrimitive.BOOLEAN;
import static dev.sluice.log.schema.DeltaPrimitive.BYTE;
import static dev.sluice.log.schema.DeltaPrimitive.DATE;
import static dev.sluice.log.schema.DeltaPrimitive.DOUBLE;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.INTERVAL_DAY;
import static dev.sluice.log.schema.DeltaPrimitive.INTERVAL_DAY_TO_SECOND;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static dev.sluice.log.schema.DeltaPrimitive.TIMESTAMP;
import static dev.sluice.log.schema.DeltaPrimitive.TIMESTAMP_NTZ;
import static dev.sluice.log.schema.DeltaPrimitive.VOID;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableMap;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.Intervals;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalUnit;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;

/**
 * The distance between two times, and a time moved by a distance. Spark measures on the clocks of its zone. The
 * difference of two times is an interval, held as microseconds.
 */
final class TimeDistances {
    /** The functions whose first of three arguments is a unit word. */
    static final ImmutableMap<String, String> WITH_UNIT = ImmutableMap.of(
            "timestampadd", "timestampadd",
            "dateadd", "timestampadd",
            "date_add", "timestampadd",
            "timestampdiff", "timestampdiff",
            "datediff", "timestampdiff",
            "date_diff", "timestampdiff",
            "timediff", "timestampdiff");

    private static final long MICROS_PER_DAY = 86_400_000_000L;

    private TimeDistances() {}

    static void define(FunctionTable table) {
        table.define("timestampadd", 3, terms -> {
            String name = Patterns.text(terms.get(0), "the unit");
            TemporalUnit unit = name.equalsIgnoreCase("dayofyear") ? ChronoUnit.DAYS : unit(name);
            return move(terms.get(2), Casts.implicit(terms.get(1), LONG), (time, amount) -> time.plus(amount, unit));
        });
        table.define("timestampdiff", 3, terms -> {
            TemporalUnit unit = unit(Patterns.text(terms.get(0), "the unit"));
            return Term.strict(
                    LONG,
                    List.of(onClocks(terms.get(1)), onClocks(terms.get(2))),
                    values -> unit.between(values.time(0), values.time(1)));
        });
        table.define("months_between", 2, 3, terms -> {
            Term rounds = terms.size() == 3 ? Casts.implicit(terms.get(2), BOOLEAN) : Term.literal(BOOLEAN, true);
            return Term.strict(
                    DOUBLE,
                    List.of(
                            Casts.implicit(terms.get(0), TIMESTAMP),
                            Casts.implicit(terms.get(1), TIMESTAMP),
                            rounds,
                            Term.ZONE),
                    values -> {
                        double months = monthsBetween(
                                TimeValues.inZone(values.time(0), values.zone(3)),
                                TimeValues.inZone(values.time(1), values.zone(3)));
                        return (Boolean) values.get(2) ? Math.round(months * 1e8) / 1e8 : months;
                    });
        });
    }

    static boolean isDistance(DeltaType type) {
        return type == INTERVAL_DAY || type == INTERVAL_DAY_TO_SECOND;
    }

    /** A time plus days or a distance. */
    static Term plus(FunctionTable table, Term time, Term amount) {
        if (time.type() == DATE && amount.type() == INTERVAL_DAY) {
            return table.call("date_add", time, Casts.cast(amount, INTEGER));
        }
        return isDistance(amount.type())
                ? move(time, amount, (start, micros) -> plus(start, Duration.of(micros, ChronoUnit.MICROS)))
                : table.call("date_add", date(time), amount);
    }

    /** A time minus days, a distance or a time. */
    static Term minus(FunctionTable table, Term time, Term other) {
        if (isDistance(other.type())) {
            return plus(table, time, table.call("negative", other));
        }
        if (!SparkTypes.isTime(other.type())) {
            return table.call("date_sub", date(time), other);
        }
        List<Term> both = List.of(time, other);
        DeltaType type =
                time.type() == TIMESTAMP_NTZ || other.type() == TIMESTAMP_NTZ ? TIMESTAMP_NTZ : SparkTypes.common(both);
        return Term.strict(
                type == DATE ? INTERVAL_DAY : INTERVAL_DAY_TO_SECOND,
                Casts.castAll(Casts.castAll(both, type), TIMESTAMP_NTZ),
                values -> ChronoUnit.MICROS.between(values.time(1), values.time(0)));
    }

    /** A written interval, for comparison with a distance. */
    static Term literal(Syntax.Interval interval) {
        if (interval.months() != 0) {
            throw Errors.unsupported("an interval of months or years cannot be compared");
        }
        return Term.literal(INTERVAL_DAY_TO_SECOND, interval.time().dividedBy(ChronoUnit.MICROS.getDuration()));
    }

    static UnaryOperator<Object> conversion(DeltaType from, DeltaType to) {
        if (to == INTERVAL_DAY_TO_SECOND) {
            return value -> value;
        }
        if (to == STRING) {
            return value ->
                    Intervals.format((DeltaPrimitive) from, (Long) value).orElseThrow();
        }
        if (!SparkTypes.isWhole(to)) {
            throw Errors.unsupported("a cast from an interval to %s is not supported".formatted(to.shortName()));
        }
        long smallestUnit = from == INTERVAL_DAY ? MICROS_PER_DAY : 1_000_000;
        return value -> Casts.fit((Long) value / smallestUnit, to);
    }

    static Term part(String field, Term distance) {
        ToLongFunction<Duration> part =
                switch (field) {
                    case "day" -> Duration::toDays;
                    case "hour" -> Duration::toHoursPart;
                    case "minute" -> Duration::toMinutesPart;
                    default ->
                        throw Errors.unsupported("extracting %s from an interval is not supported".formatted(field));
                };
        return distance.map(field.equals("day") ? INTEGER : BYTE, value -> {
            long micros = (Long) value;
            return Long.signum(micros)
                    * part.applyAsLong(Duration.of(micros, ChronoUnit.MICROS).abs());
        });
    }

    static Term shift(Term time, Syntax.Interval interval, int sign) {
        if (!SparkTypes.isTime(time.type())) {
            throw Errors.unsupported(
                    "an interval cannot be added to " + time.type().shortName());
        }
        long months = sign * interval.months();
        Duration amount = interval.time().multipliedBy(sign);
        long days = amount.toDays();
        if (time.type() == DATE && interval.keepsDates()) {
            return time.map(
                    time.type(), value -> ((LocalDate) value).plusMonths(months).plusDays(days));
        }
        if (time.type() == TIMESTAMP_NTZ || (time.type() == TIMESTAMP && months == 0 && days == 0)) {
            return time.map(
                    time.type(),
                    value -> ((LocalDateTime) value).plusMonths(months).plus(amount));
        }
        return Casts.cast(time, TIMESTAMP)
                .mapInZone(
                        TIMESTAMP,
                        (value, zone) -> TimeValues.toUtc(plus(
                                TimeValues.inZone((LocalDateTime) value, zone).plusMonths(months), amount)));
    }

    private static Term date(Term time) {
        if (time.type() != DATE) {
            throw Errors.unsupported("only an interval can be added to or subtracted from a timestamp");
        }
        return time;
    }

    private static TemporalUnit unit(String name) {
        return switch (name.toLowerCase(ENGLISH)) {
            case "year" -> ChronoUnit.YEARS;
            case "quarter" -> IsoFields.QUARTER_YEARS;
            case "month" -> ChronoUnit.MONTHS;
            case "week" -> ChronoUnit.WEEKS;
            case "day" -> ChronoUnit.DAYS;
            case "hour" -> ChronoUnit.HOURS;
            case "minute" -> ChronoUnit.MINUTES;
            case "second" -> ChronoUnit.SECONDS;
            case "millisecond" -> ChronoUnit.MILLIS;
            case "microsecond" -> ChronoUnit.MICROS;
            default -> throw Errors.unsupported("the unit %s is not supported".formatted(name));
        };
    }

    private static Term onClocks(Term time) {
        return Casts.cast(Casts.implicit(time, TIMESTAMP), TIMESTAMP_NTZ);
    }

    private static Term move(Term time, Term amount, BiFunction<ZonedDateTime, Long, ZonedDateTime> step) {
        boolean local = time.type() == TIMESTAMP_NTZ;
        Term start = local ? time : Casts.implicit(time, TIMESTAMP);
        Term zone = local ? Term.literal(VOID, ZoneOffset.UTC) : Term.ZONE;
        return Term.strict(start.type(), List.of(amount, start, zone), values -> {
            ZonedDateTime moved = step.apply(TimeValues.inZone(values.time(1), values.zone(2)), values.whole(0));
            // Fails for a time that no timestamp can hold.
            return TimeValues.ofMicros(TimeValues.toMicros(TimeValues.toUtc(moved)));
        });
    }

    /** In an interval, every 24 hours count as a day of the calendar, however long that is where the clocks change. */
    private static ZonedDateTime plus(ZonedDateTime time, Duration amount) {
        long days = amount.toDays();
        return time.plusDays(days).plus(amount.minusDays(days));
    }

    /** Whole months between equal days of the month or between last days, and otherwise months of 31 days. */
    private static double monthsBetween(ZonedDateTime end, ZonedDateTime start) {
        long months = end.getLong(ChronoField.PROLEPTIC_MONTH) - start.getLong(ChronoField.PROLEPTIC_MONTH);
        int days = end.getDayOfMonth() - start.getDayOfMonth();
        if (days == 0 || (endsMonth(end) && endsMonth(start))) {
            return (double) months;
        }
        return months + (days * 86_400L + secondsSinceMidnight(end) - secondsSinceMidnight(start)) / (31 * 86_400.0);
    }

    private static boolean endsMonth(ZonedDateTime time) {
        return time.getDayOfMonth() == time.toLocalDate().lengthOfMonth();
    }

    private static long secondsSinceMidnight(ZonedDateTime time) {
        return ChronoUnit.SECONDS.between(time.toLocalDate().atStartOfDay(time.getZone()), time);
    }
}
