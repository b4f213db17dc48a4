package dev.sluice.log.expression;

import static dev.sluice.log.expression.Operand.DAY;
import static dev.sluice.log.expression.Operand.INSTANT;
import static dev.sluice.log.expression.Operand.INT;
import static dev.sluice.log.expression.Operand.TEXT;
import static dev.sluice.log.schema.DeltaPrimitive.DATE;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static dev.sluice.log.schema.DeltaPrimitive.TIMESTAMP;
import static dev.sluice.log.schema.DeltaPrimitive.TIMESTAMP_NTZ;
import static java.lang.Math.floorDiv;
import static java.util.Locale.ENGLISH;

import dev.sluice.log.schema.DeltaDecimal;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.time.format.TextStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;

final class DateFunctions {
    private static final String DEFAULT_PATTERN = "yyyy-MM-dd HH:mm:ss";
    private static final long MICROS_PER_MINUTE = 60_000_000;

    private DateFunctions() {}

    static void define(FunctionTable table) {
        defineParts(table);
        defineArithmetic(table);
        defineConversions(table);
        table.define("current_timestamp now", 0, _ -> Term.varying(TIMESTAMP, Row::now));
        table.define("localtimestamp", 0, _ -> Casts.cast(table.call("now"), TIMESTAMP_NTZ));
        table.define("current_date curdate", 0, _ -> Casts.cast(table.call("now"), DATE));
    }

    private static void defineParts(FunctionTable table) {
        part(table, "year", LocalDateTime::getYear);
        part(table, "quarter", time -> time.get(IsoFields.QUARTER_OF_YEAR));
        part(table, "month", LocalDateTime::getMonthValue);
        part(table, "weekofyear", time -> time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
        part(table, "day dayofmonth", LocalDateTime::getDayOfMonth);
        part(table, "dayofyear", LocalDateTime::getDayOfYear);
        part(table, "dayofweek", time -> time.getDayOfWeek().getValue() % 7 + 1);
        part(table, "weekday", time -> time.getDayOfWeek().getValue() - 1);
        clockPart(table, "hour", LocalDateTime::getHour);
        clockPart(table, "minute", LocalDateTime::getMinute);
        clockPart(table, "second", LocalDateTime::getSecond);
        table.strict("dayname", STRING, DAY, day -> day.getDayOfWeek().getDisplayName(TextStyle.SHORT, Locale.US));
        table.strict("monthname", STRING, DAY, day -> day.getMonth().getDisplayName(TextStyle.SHORT, Locale.US));
        table.binary(
                "date_part datepart", (field, time) -> extract(table, field(Patterns.text(field, "the field")), time));
    }

    private static String field(String name) {
        return switch (name.toLowerCase(ENGLISH)) {
            case "year", "y", "years", "yr", "yrs" -> "year";
            case "yearofweek" -> "yearofweek";
            case "quarter", "qtr" -> "quarter";
            case "month", "mon", "mons", "months" -> "month";
            case "week", "w", "weeks" -> "weekofyear";
            case "day", "d", "days" -> "day";
            case "dayofweek", "dow" -> "dayofweek";
            case "dayofweek_iso", "dow_iso" -> "dayofweek_iso";
            case "doy" -> "dayofyear";
            case "hour", "h", "hours", "hr", "hrs" -> "hour";
            case "minute", "m", "min", "mins", "minutes" -> "minute";
            case "second", "s", "sec", "seconds", "secs" -> "second";
            default -> throw Errors.unsupported("extracting %s is not supported".formatted(name));
        };
    }

    private static Term extract(FunctionTable table, String field, Term time) {
        if (TimeDistances.isDistance(time.type())) {
            return TimeDistances.part(field, time);
        }
        return switch (field) {
            case "yearofweek" ->
                Casts.implicit(time, DATE)
                        .map(INTEGER, value -> ((LocalDate) value).getLong(IsoFields.WEEK_BASED_YEAR));
            case "dayofweek_iso" -> table.call("weekday", time).map(INTEGER, value -> (Long) value + 1);
            case "second" ->
                local(time)
                        .map(
                                new DeltaDecimal(8, 6),
                                value -> BigDecimal.valueOf(
                                        ((LocalDateTime) value).getLong(ChronoField.MICRO_OF_DAY) % MICROS_PER_MINUTE,
                                        6));
            default -> table.call(field, time);
        };
    }

    private static Term local(Term time) {
        return time.type() == TIMESTAMP_NTZ ? time : Casts.cast(Casts.implicit(time, TIMESTAMP), TIMESTAMP_NTZ);
    }

    /** Text is read as a date, so its time and zone do not count. */
    private static void part(FunctionTable table, String names, ToIntFunction<LocalDateTime> part) {
        table.strict(names, INTEGER, DAY, day -> (long) part.applyAsInt(day.atStartOfDay()));
    }

    private static void clockPart(FunctionTable table, String name, ToIntFunction<LocalDateTime> part) {
        table.unary(name, term -> local(term).map(INTEGER, value -> (long) part.applyAsInt((LocalDateTime) value)));
    }

    private static void defineArithmetic(FunctionTable table) {
        table.strict("date_add dateadd", DATE, DAY, INT, LocalDate::plusDays);
        table.strict("date_sub", DATE, DAY, INT, LocalDate::minusDays);
        table.strict("add_months", DATE, DAY, INT, LocalDate::plusMonths);
        table.strict("datediff date_diff", INTEGER, DAY, DAY, (end, start) -> ChronoUnit.DAYS.between(start, end));
        table.strict("last_day", DATE, DAY, day -> day.with(TemporalAdjusters.lastDayOfMonth()));
        table.strict("make_date", DATE, INT, INT, INT, DateFunctions::makeDate);
        table.strict("next_day", DATE, DAY, TEXT, (day, name) -> day.with(TemporalAdjusters.next(dayOfWeek(name))));
        table.strict(
                "make_timestamp_ntz",
                TIMESTAMP_NTZ,
                List.of(INT, INT, INT, INT, INT, Operand.of(new DeltaDecimal(16, 6), BigDecimal.class)),
                DateFunctions::makeTimestamp);
        table.define("make_timestamp make_timestamp_ltz", 6, 7, terms -> {
            Term local = table.call("make_timestamp_ntz", terms.subList(0, 6));
            return terms.size() == 6
                    ? Casts.cast(local, TIMESTAMP)
                    : table.call("to_utc_timestamp", local.map(TIMESTAMP, value -> value), terms.get(6));
        });
        table.define("convert_timezone", 2, 3, terms -> {
            Term from = terms.size() == 2
                    ? Term.ZONE.map(STRING, Object::toString)
                    : Casts.implicit(terms.getFirst(), STRING);
            return Term.strict(
                    TIMESTAMP_NTZ,
                    List.of(
                            from,
                            Casts.implicit(terms.get(terms.size() - 2), STRING),
                            Casts.implicit(terms.getLast(), TIMESTAMP_NTZ)),
                    values -> values.time(2)
                            .atZone(TimeValues.zone(values.text(0)))
                            .withZoneSameInstant(TimeValues.zone(values.text(1)))
                            .toLocalDateTime());
        });
        table.binary("date_trunc", (unit, time) -> {
            UnaryOperator<ZonedDateTime> truncation = truncation(Patterns.text(unit, "the unit"));
            return Casts.implicit(time, TIMESTAMP)
                    .mapInZone(
                            TIMESTAMP,
                            (value, zone) ->
                                    TimeValues.toUtc(truncation.apply(TimeValues.inZone((LocalDateTime) value, zone))));
        });
        table.binary("trunc", (day, unit) -> {
            UnaryOperator<LocalDate> truncation = dateTruncation(Patterns.text(unit, "the unit"));
            return Casts.implicit(day, DATE).map(DATE, value -> truncation.apply((LocalDate) value));
        });
        table.strict("from_utc_timestamp", TIMESTAMP, INSTANT, TEXT, DateFunctions::fromUtc);
        table.strict(
                "to_utc_timestamp",
                TIMESTAMP,
                INSTANT,
                TEXT,
                (time, zone) -> TimeValues.toUtc(time, TimeValues.zone(zone)));
    }

    private static LocalDateTime fromUtc(LocalDateTime time, String zone) {
        return TimeValues.inZone(time, TimeValues.zone(zone)).toLocalDateTime();
    }

    private static DayOfWeek dayOfWeek(String name) {
        String capitals = name.toUpperCase(Locale.ROOT);
        return Arrays.stream(DayOfWeek.values())
                .filter(day -> List.of(
                                day.name(),
                                day.name().substring(0, 2),
                                day.name().substring(0, 3))
                        .contains(capitals))
                .findFirst()
                .orElseThrow(() -> Errors.invalidArgument("'%s' is not a day of the week".formatted(name)));
    }

    private static LocalDate makeDate(long year, long month, long day) {
        return LocalDate.of((int) year, (int) month, (int) day);
    }

    /** Second 60 is the start of the next minute. */
    private static LocalDateTime makeTimestamp(Arguments values) {
        long micros = values.decimal(5).movePointRight(6).longValueExact();
        if (micros < 0 || micros > MICROS_PER_MINUTE) {
            throw Errors.invalidArgument("a minute has no second " + values.decimal(5));
        }
        return makeDate(values.whole(0), values.whole(1), values.whole(2))
                .atTime((int) values.whole(3), (int) values.whole(4))
                .plus(micros, ChronoUnit.MICROS);
    }

    private static void defineConversions(FunctionTable table) {
        table.strict("date_from_unix_date", DATE, INT, LocalDate::ofEpochDay);
        table.unary("to_timestamp_ltz", term -> Casts.cast(term, TIMESTAMP));
        table.unary("to_timestamp_ntz", term -> Casts.cast(term, TIMESTAMP_NTZ));
        table.unary("try_to_timestamp", term -> Casts.tryCast(term, TIMESTAMP));
        table.binary("date_format", (time, pattern) -> {
            Function<ZonedDateTime, String> printer = DatePatterns.printer(Patterns.text(pattern, "the pattern"));
            return Casts.implicit(time, TIMESTAMP)
                    .mapInZone(STRING, (value, zone) -> printer.apply(TimeValues.inZone((LocalDateTime) value, zone)));
        });
        table.define("to_date", 1, 2, terms -> Casts.cast(terms.size() == 1 ? terms.getFirst() : parse(terms), DATE));
        table.define(
                "to_timestamp",
                1,
                2,
                terms -> terms.size() == 1 ? Casts.cast(terms.getFirst(), TIMESTAMP) : parse(terms));
        table.define("unix_timestamp to_unix_timestamp", 0, 2, terms -> {
            // Unlike a cast, this rounds towards 1970.
            Term time = terms.isEmpty() ? table.call("now") : parse(terms);
            return time.map(LONG, value -> TimeValues.toMicros((LocalDateTime) value) / 1_000_000);
        });
        table.define(
                "from_unixtime",
                1,
                2,
                terms -> table.call(
                        "date_format", Casts.cast(Casts.implicit(terms.getFirst(), LONG), TIMESTAMP), pattern(terms)));
        epoch(table, "seconds", 1_000_000);
        epoch(table, "millis", 1000);
        epoch(table, "micros", 1);
        table.strict("unix_date", INTEGER, DAY, LocalDate::toEpochDay);
    }

    private static void epoch(FunctionTable table, String unit, long micros) {
        table.strict("unix_" + unit, LONG, INSTANT, time -> floorDiv(TimeValues.toMicros(time), micros));
        table.unary("timestamp_" + unit, term -> {
            if (!SparkTypes.isWhole(term.type())) {
                throw Errors.unsupported("timestamp_%s needs a whole number".formatted(unit));
            }
            return term.map(TIMESTAMP, value -> TimeValues.ofMicros(Math.multiplyExact((long) (Long) value, micros)));
        });
    }

    private static Term pattern(List<Term> terms) {
        return terms.size() == 2 ? terms.get(1) : Term.literal(STRING, DEFAULT_PATTERN);
    }

    /** The pattern matters only for text. */
    private static Term parse(List<Term> terms) {
        if (terms.getFirst().type() == TIMESTAMP_NTZ) {
            // Unlike a cast, these functions take a local time as UTC.
            return terms.getFirst().map(TIMESTAMP, value -> value);
        }
        if (SparkTypes.isTime(terms.getFirst().type())) {
            return Casts.cast(terms.getFirst(), TIMESTAMP);
        }
        Function<String, TimeValues.Written> parser = DatePatterns.parser(Patterns.text(pattern(terms), "the pattern"));
        return Casts.cast(terms.getFirst(), STRING)
                .mapInZone(
                        TIMESTAMP, (value, zone) -> parser.apply((String) value).instant(zone));
    }

    private static UnaryOperator<ZonedDateTime> truncation(String unit) {
        return switch (unit.toLowerCase(ENGLISH)) {
            case "microsecond" -> time -> time;
            case "millisecond" -> time -> time.truncatedTo(ChronoUnit.MILLIS);
            case "second" -> time -> time.truncatedTo(ChronoUnit.SECONDS);
            case "minute" -> time -> time.truncatedTo(ChronoUnit.MINUTES);
            case "hour" -> time -> time.truncatedTo(ChronoUnit.HOURS);
            case "day", "dd" -> time -> time.truncatedTo(ChronoUnit.DAYS);
            default -> {
                UnaryOperator<LocalDate> dates = dateTruncation(unit);
                yield time -> dates.apply(time.toLocalDate()).atStartOfDay(time.getZone());
            }
        };
    }

    private static UnaryOperator<LocalDate> dateTruncation(String unit) {
        return switch (unit.toLowerCase(ENGLISH)) {
            case "week" -> date -> date.with(DayOfWeek.MONDAY);
            case "month", "mon", "mm" -> date -> date.withDayOfMonth(1);
            case "quarter" -> date -> date.with(IsoFields.DAY_OF_QUARTER, 1);
            case "year", "yyyy", "yy" -> date -> date.withDayOfYear(1);
            default -> throw Errors.unsupported("truncating to '%s' is not supported".formatted(unit));
        };
    }
}
