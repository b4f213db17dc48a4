package dev.sluice.datafile.column;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DateTimeEncoding.packDateTimeWithZone;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_MICROSECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static java.lang.Math.floorDiv;
import static java.lang.Math.floorMod;

import dev.sluice.datafile.calendar.FileCalendars;
import dev.sluice.datafile.calendar.HybridCalendar;
import dev.sluice.datafile.footer.Int96;
import dev.sluice.datafile.footer.SchemaMismatchException;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.schema.TimeOutOfRangeException;
import dev.sluice.log.schema.TypeWidening;
import io.trino.spi.block.Block;
import io.trino.spi.block.Fixed12Block;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.type.DateType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Reads dates and timestamps. Digits that the table's type cannot hold are cut off, never rounded up. */
final class TimeReads {
    private TimeReads() {}

    static Optional<LeafRead> ofDate(PrimitiveType stored, FileCalendars calendars) {
        if (stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation
                && calendars.dateTime().isEmpty()) {
            return ofMicros(stored)
                    .map(micros -> new LeafRead(BIGINT, micros.conversion().then(fromMidnight(stored))));
        }
        boolean days = stored.getLogicalTypeAnnotation() instanceof DateLogicalTypeAnnotation
                || (stored.getPrimitiveTypeName() == PrimitiveTypeName.INT32
                        && stored.getLogicalTypeAnnotation() == null);
        if (!days) {
            return Optional.empty();
        }
        if (calendars.dateTime().isEmpty()) {
            return Optional.of(LeafRead.unchanged(DateType.DATE));
        }
        Conversion rebase = Conversion.ofValues(
                DateType.DATE,
                (block, position, output) -> DateType.DATE.writeLong(
                        output, HybridCalendar.toProlepticDay(DateType.DATE.getInt(block, position))));
        return Optional.of(new LeafRead(DateType.DATE, rebase, HybridCalendar.FIRST_COMMON_DAY));
    }

    private static Conversion fromMidnight(PrimitiveType stored) {
        return Conversion.ofValues(DateType.DATE, (block, position, output) -> {
            long micros = BIGINT.getLong(block, position);
            if (micros % MICROSECONDS_PER_DAY != 0) {
                throw new SchemaMismatchException("%s holds %s, but a date has no time of day"
                        .formatted(stored.getName(), Instant.EPOCH.plus(micros, ChronoUnit.MICROS)));
            }
            DateType.DATE.writeLong(output, micros / MICROSECONDS_PER_DAY);
        });
    }

    /** Spark has never written timestamp_ntz in the legacy calendar, unlike the dates that it may be widened from. */
    static Optional<LeafRead> ofLocalTimestamp(PrimitiveType stored, FileCalendars calendars) {
        if (!(stored.getLogicalTypeAnnotation() instanceof DateLogicalTypeAnnotation)) {
            return ofMicros(stored);
        }
        Conversion toMidnight = Conversion.ofLongs(day -> {
            if (Math.abs(day) > TypeWidening.LAST_TIMESTAMP_DAY) {
                throw new TimeOutOfRangeException(
                        stored.getName(), LocalDate.ofEpochDay(day).toString());
            }
            return day * MICROSECONDS_PER_DAY;
        });
        return Optional.of(
                calendars.dateTime().isEmpty()
                        ? new LeafRead(BIGINT, toMidnight)
                        : new LeafRead(
                                BIGINT,
                                Conversion.ofLongs(HybridCalendar::toProlepticDay)
                                        .then(toMidnight),
                                HybridCalendar.FIRST_COMMON_DAY));
    }

    /** The values are instants whatever isAdjustedToUTC says, since some writers of Delta tables leave it false. */
    static Optional<LeafRead> ofInstant(
            PrimitiveType stored, TimestampWithTimeZoneType target, FileCalendars calendars) {
        Optional<HybridCalendar> calendar =
                stored.getPrimitiveTypeName() == PrimitiveTypeName.INT96 ? calendars.int96() : calendars.dateTime();
        Conversion toZoned = target.isShort()
                ? Conversion.ofLongs(
                        micros -> packDateTimeWithZone(StoredValues.instantMillis(stored.getName(), micros), UTC_KEY))
                : Conversion.of(LongArrayBlock.class, micros -> toZonedMicros(stored.getName(), micros));
        return ofMicros(stored).map(micros -> {
            if (calendar.isEmpty()) {
                return new LeafRead(micros.storedType(), micros.conversion().then(toZoned));
            }
            boolean millis = stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation timestamp
                    && timestamp.getUnit() == LogicalTypeAnnotation.TimeUnit.MILLIS;
            return new LeafRead(
                    micros.storedType(),
                    micros.conversion()
                            .then(Conversion.ofLongs(calendar.get()::toProlepticMicros))
                            .then(toZoned),
                    HybridCalendar.FIRST_COMMON_MICROS / (millis ? MICROSECONDS_PER_MILLISECOND : 1));
        });
    }

    private static Optional<LeafRead> ofMicros(PrimitiveType stored) {
        if (stored.getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
            return Optional.of(new LeafRead(VARBINARY, block -> fromInt96(stored.getName(), block)));
        }
        if (!(stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation timestamp)) {
            return Optional.empty();
        }
        return Optional.of(new LeafRead(
                BIGINT,
                switch (timestamp.getUnit()) {
                    case MILLIS -> Conversion.ofLongs(millis -> millisToMicros(stored, millis));
                    case MICROS -> Conversion.NONE;
                    case NANOS -> Conversion.ofLongs(nanos -> floorDiv(nanos, NANOSECONDS_PER_MICROSECOND));
                }));
    }

    private static long millisToMicros(PrimitiveType stored, long millis) {
        try {
            return Math.multiplyExact(millis, MICROSECONDS_PER_MILLISECOND);
        } catch (ArithmeticException _) {
            throw new TimeOutOfRangeException(
                    stored.getName(), Instant.ofEpochMilli(millis).toString());
        }
    }

    private static Block fromInt96(String column, Block timestamps) {
        Optional<long[]> validity = Conversion.validity(timestamps);
        return new LongArrayBlock(timestamps.getPositionCount(), validity, Int96.micros(column, timestamps, validity));
    }

    private static Block toZonedMicros(String column, LongArrayBlock micros) {
        int[] values = new int[micros.getPositionCount() * Fixed12Block.FIXED12_BYTES / Integer.BYTES];
        for (int position = 0; position < micros.getPositionCount(); position++) {
            long value = micros.isNull(position) ? 0 : micros.getLong(position);
            Fixed12Block.encodeFixed12(
                    packDateTimeWithZone(StoredValues.instantMillis(column, value), UTC_KEY),
                    floorMod(value, MICROSECONDS_PER_MILLISECOND) * PICOSECONDS_PER_MICROSECOND,
                    values,
                    position);
        }
        return new Fixed12Block(micros.getPositionCount(), Conversion.validity(micros), values);
    }
}
