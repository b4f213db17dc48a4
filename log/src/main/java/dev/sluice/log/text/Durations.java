package dev.sluice.log.text;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableSet;
import io.trino.spi.ErrorCodeSupplier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Durations such as {@code 7d}, {@code 168 HOURS}, {@code interval 1 week -2 days} or {@code PT1H}. */
public final class Durations {
    private static final Pattern INTERVAL = Pattern.compile("(?i)^interval ?");
    private static final Pattern ISO = Pattern.compile("(?i)PT?\\d\\S*");
    /** Quotes, joining words, exponents and unusual spaces. */
    private static final Pattern NOT_IN_SPARK = Pattern.compile("(?i)['\",]|and|[\\d.]e|\\P{ASCII}");

    private static final BigInteger NANOS_PER_SECOND = BigInteger.TEN.pow(9);
    private static final Duration LONGEST = Duration.ofMillis(Long.MAX_VALUE);

    private enum Unit {
        NANOSECOND(ChronoUnit.NANOS, "ns", "nanos"),
        MICROSECOND(ChronoUnit.MICROS, "us", "µs", "μs", "micros"),
        MILLISECOND(ChronoUnit.MILLIS, "ms", "msec", "millis"),
        SECOND(ChronoUnit.SECONDS, "s", "sec", "secs"),
        MINUTE(ChronoUnit.MINUTES, "m", "min", "mins"),
        HOUR(ChronoUnit.HOURS, "h", "hr", "hrs"),
        DAY(ChronoUnit.DAYS, "d"),
        WEEK(ChronoUnit.WEEKS, "w", "wk", "wks"),
        MONTH(ChronoUnit.MONTHS, "mo", "mon", "mons"),
        YEAR(ChronoUnit.YEARS, "y", "yr", "yrs");

        private final Duration length;
        private final ImmutableSet<String> abbreviations;

        Unit(ChronoUnit unit, String... abbreviations) {
            this.length = unit.getDuration();
            this.abbreviations = ImmutableSet.copyOf(abbreviations);
        }

        static Unit of(Quantity part) {
            String word = part.unit().toLowerCase(ENGLISH);
            return Stream.of(values())
                    .filter(unit -> word.isEmpty() || unit.isWord(word) || unit.abbreviations.contains(word))
                    .findFirst()
                    .orElseThrow(
                            () -> new IllegalArgumentException("has the unknown unit '%s'".formatted(part.unit())));
        }

        boolean isWord(String word) {
            return word.equalsIgnoreCase(name()) || word.equalsIgnoreCase(name() + "S");
        }
    }

    private Durations() {}

    public static Duration parse(String name, String text, ErrorCodeSupplier code) {
        return parse(name, text, code, List.of("M"));
    }

    /** For a table's retention, which is as likely to be months as minutes, and deletes data if it is too short. */
    public static Duration parseRetention(String name, String text, ErrorCodeSupplier code) {
        return parse(name, text, code, List.of("M", "m"));
    }

    private static Duration parse(String name, String text, ErrorCodeSupplier code, List<String> ambiguous) {
        try {
            String tidy = Quantity.tidy(text);
            if (ISO.matcher(tidy).matches()) {
                return ofIso(tidy);
            }
            List<Quantity> parts = parts(tidy);
            checkArgument(
                    parts.stream()
                                    .noneMatch(part -> ambiguous.contains(part.unit())
                                            && part.number().signum() != 0)
                            || parts.stream().map(Unit::of).anyMatch(unit -> unit == Unit.HOUR || unit == Unit.SECOND),
                    "could mean minutes or months");
            return sum(parts);
        } catch (IllegalArgumentException e) {
            throw Quantity.refusal(name, text, e, "a duration such as '7d', '36 hours' or '30 minutes'", code);
        }
    }

    /**
     * A duration that a table's log holds, in whole milliseconds. Empty unless Spark reads it too and it has a fixed
     * length: no engine has acted on any other, so it must not start to delete files here.
     */
    public static Optional<Duration> ofInterval(String stored) {
        try {
            return Optional.of(parts(Quantity.tidy(stored)))
                    .filter(_ -> !NOT_IN_SPARK.matcher(stored).find())
                    .filter(parts -> parts.stream().allMatch(Durations::isSparkPart))
                    .map(parts -> sum(parts).truncatedTo(ChronoUnit.MILLIS));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    /** In one whole unit, which is the form that every engine reads. */
    public static String toInterval(Duration length) {
        Duration millis = length.truncatedTo(ChronoUnit.MILLIS);
        TimeUnit unit = exactUnit(millis);
        return "interval %s %s".formatted(unit.convert(millis), unit.name().toLowerCase(ENGLISH));
    }

    /** In the largest unit that holds it exactly, so that it prints without loss. */
    public static io.airlift.units.Duration toAirlift(Duration length) {
        TimeUnit unit = exactUnit(length);
        return new io.airlift.units.Duration((double) unit.convert(length), unit);
    }

    private static TimeUnit exactUnit(Duration length) {
        return List.of(TimeUnit.values()).reversed().stream()
                .filter(unit -> length.truncatedTo(unit.toChronoUnit()).equals(length))
                .findFirst()
                .orElseThrow();
    }

    private static List<Quantity> parts(String tidy) {
        return Quantity.readAll(INTERVAL.matcher(tidy).replaceFirst(""));
    }

    private static boolean isSparkPart(Quantity part) {
        Unit unit = Unit.of(part);
        return unit != Unit.NANOSECOND
                && unit.isWord(part.unit())
                && (part.number().scale() == 0
                        || (unit == Unit.SECOND && part.number().scale() > 0));
    }

    private static Duration sum(List<Quantity> parts) {
        BigDecimal nanos = BigDecimal.ZERO;
        for (Quantity part : parts) {
            Unit unit = Unit.of(part);
            checkArgument(
                    unit.compareTo(Unit.WEEK) <= 0 || part.number().signum() == 0,
                    "has months or years, whose length varies");
            nanos = nanos.add(part.number().multiply(BigDecimal.valueOf(unit.length.toNanos())));
        }
        checkArgument(nanos.signum() >= 0, "is negative");
        checkArgument(nanos.movePointLeft(6).toBigInteger().bitLength() < Long.SIZE, "is too long");
        BigInteger[] seconds = nanos.toBigInteger().divideAndRemainder(NANOS_PER_SECOND);
        return Duration.ofSeconds(seconds[0].longValue(), seconds[1].longValue());
    }

    private static Duration ofIso(String text) {
        try {
            Duration length = Duration.parse(text);
            checkArgument(!length.isNegative(), "is negative");
            checkArgument(length.compareTo(LONGEST) <= 0, "is too long");
            return length;
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("is no ISO duration of days or shorter units", e);
        }
    }
}
