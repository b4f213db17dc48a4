package dev.sluice.plugin.read.computed;

import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_SECOND;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_MICROSECOND;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_NANOSECOND;
import static java.time.ZoneOffset.UTC;

import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.Type;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;

/** The values of a table's dates and timestamps as times of the calendar. A table shows every zoned time in UTC. */
public final class Times {
    private Times() {}

    public static boolean isTime(Type type) {
        return type.equals(DATE)
                || type.equals(TIMESTAMP_MICROS)
                || type.equals(TIMESTAMP_TZ_MILLIS)
                || type.equals(TIMESTAMP_TZ_MICROS);
    }

    /** From one value to the next. */
    public static Duration step(Type type) {
        if (type.equals(DATE)) {
            return Duration.ofDays(1);
        }
        return (type.equals(TIMESTAMP_TZ_MILLIS) ? ChronoUnit.MILLIS : ChronoUnit.MICROS).getDuration();
    }

    public static LocalDateTime read(Type type, Object value) {
        if (type.equals(DATE)) {
            return LocalDate.ofEpochDay((long) value).atStartOfDay();
        }
        if (value instanceof LongTimestampWithTimeZone time) {
            return LocalDateTime.ofInstant(Instant.ofEpochMilli(time.getEpochMillis()), UTC)
                    .plusNanos(time.getPicosOfMilli() / PICOSECONDS_PER_NANOSECOND);
        }
        return LocalDateTime.ofInstant(
                type.equals(TIMESTAMP_MICROS)
                        ? Instant.EPOCH.plus((long) value, ChronoUnit.MICROS)
                        : Instant.ofEpochMilli(DateTimeEncoding.unpackMillisUtc((long) value)),
                UTC);
    }

    /** Cuts off what is finer than the type. */
    public static Object write(Type type, LocalDateTime time) {
        if (type.equals(DATE)) {
            return time.toLocalDate().toEpochDay();
        }
        Instant instant = time.toInstant(UTC);
        if (type.equals(TIMESTAMP_MICROS)) {
            return instant.getEpochSecond() * MICROSECONDS_PER_SECOND + instant.getNano() / NANOSECONDS_PER_MICROSECOND;
        }
        if (type.equals(TIMESTAMP_TZ_MILLIS)) {
            return DateTimeEncoding.packDateTimeWithZone(instant.toEpochMilli(), UTC_KEY);
        }
        return LongTimestampWithTimeZone.fromEpochMillisAndFraction(
                instant.toEpochMilli(),
                instant.getNano() % NANOSECONDS_PER_MILLISECOND * PICOSECONDS_PER_NANOSECOND,
                UTC_KEY);
    }
}
