package dev.sluice.datafile.calendar;

import static java.lang.Math.floorDiv;
import static java.lang.Math.floorMod;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;

/**
 * The Julian calendar until October 1582 and the Gregorian after it, with the time zone rules of {@link TimeZone}. Old
 * Spark, and newer Spark in legacy mode, counts days and microseconds in it. What the user wrote is the local date and
 * time, so a value is converted by keeping those.
 */
public record HybridCalendar(String zoneName) {
    /** 1582-10-15, from which on both calendars count days alike. */
    public static final long FIRST_COMMON_DAY = -141_427;
    /** 1900-01-01, from which on the old and new time zone rules agree too. */
    public static final long FIRST_COMMON_MICROS = -2_208_988_800_000_000L;

    private static final long MICROS_PER_SECOND = 1_000_000;

    public static long toProlepticDay(long day) {
        if (day >= FIRST_COMMON_DAY) {
            return day;
        }
        return localDateTime(TimeUnit.DAYS.toSeconds(day), ZoneOffset.UTC)
                .toLocalDate()
                .toEpochDay();
    }

    public long toProlepticMicros(long micros) {
        if (micros >= FIRST_COMMON_MICROS) {
            return micros;
        }
        ZoneId zone = ZoneId.of(zoneName, ZoneId.SHORT_IDS);
        // The old rules know no local mean time, so a local time that occurred twice is the one in standard time.
        long second = localDateTime(floorDiv(micros, MICROS_PER_SECOND), zone)
                .atZone(zone)
                .withLaterOffsetAtOverlap()
                .toEpochSecond();
        return Math.multiplyExact(second, MICROS_PER_SECOND) + floorMod(micros, MICROS_PER_SECOND);
    }

    private static LocalDateTime localDateTime(long epochSecond, ZoneId zone) {
        Calendar hybrid = new GregorianCalendar(TimeZone.getTimeZone(zone), Locale.ROOT);
        hybrid.setTimeInMillis(TimeUnit.SECONDS.toMillis(epochSecond));
        int year = hybrid.get(Calendar.ERA) == GregorianCalendar.AD
                ? hybrid.get(Calendar.YEAR)
                : 1 - hybrid.get(Calendar.YEAR);
        // Counted from the first of the month, a leap day that only the Julian calendar has becomes the first of March.
        return LocalDate.of(year, hybrid.get(Calendar.MONTH) + 1, 1)
                .plusDays(hybrid.get(Calendar.DAY_OF_MONTH) - 1L)
                .atTime(hybrid.get(Calendar.HOUR_OF_DAY), hybrid.get(Calendar.MINUTE), hybrid.get(Calendar.SECOND));
    }
}
