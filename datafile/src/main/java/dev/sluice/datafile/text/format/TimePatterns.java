package dev.sluice.datafile.text.format;

import static java.util.Locale.ENGLISH;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;

/** The arguments {@code date_format} and {@code timestamp_format}. */
public final class TimePatterns {
    private static final ZonedDateTime PROBE = ZonedDateTime.of(2026, 11, 23, 17, 0, 0, 0, ZoneId.of("UTC"));

    private TimePatterns() {}

    public static DateTimeFormatter compile(String pattern) {
        return new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern(pattern)
                // Strict resolution would otherwise refuse yyyy.
                .parseDefaulting(ChronoField.ERA, 1)
                .toFormatter(ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
    }

    /** Whether a pattern reads back what it writes, which those with the usual slips do not: mm for MM, hh for HH. */
    static boolean isComplete(String pattern, boolean withTime) {
        try {
            DateTimeFormatter formatter = compile(pattern);
            TemporalAccessor parsed = formatter.parse(formatter.format(PROBE));
            return !pattern.replaceAll("'[^']*'", "").contains("D")
                    && PROBE.toLocalDate().equals(parsed.query(TemporalQueries.localDate()))
                    && (PROBE.toLocalTime().equals(parsed.query(TemporalQueries.localTime()))
                            || (!withTime && !pattern.replaceAll("'[^']*'", "").matches(".*[hHkKms].*")));
        } catch (IllegalArgumentException | DateTimeException _) {
            return false;
        }
    }

    static DayOrder order(String pattern) {
        String fields = pattern.replaceAll("'[^']*'|[^dMyu]", "");
        if (fields.startsWith("d")) {
            return DayOrder.DAY_FIRST;
        }
        return fields.startsWith("M") ? DayOrder.MONTH_FIRST : DayOrder.UNKNOWN;
    }
}
