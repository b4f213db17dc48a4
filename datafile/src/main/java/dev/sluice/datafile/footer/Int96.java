package dev.sluice.datafile.footer;

import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_MICROSECOND;

import dev.sluice.log.schema.TimeOutOfRangeException;
import io.airlift.slice.Slice;
import io.trino.spi.block.Bitmap;
import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.VariableWidthBlock;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The old timestamps, nanoseconds and a Julian day. They are read as bytes, since Trino's decoder lets far ones wrap. */
public final class Int96 {
    static final int BYTES = Long.BYTES + Integer.BYTES;

    private static final long JULIAN_DAY_OF_1970 = 2_440_588;
    /** Within this many days from 1970, no time of day makes the microseconds overflow. */
    private static final long SAFE_DAYS = 100_000_000;

    private Int96() {}

    /** The microseconds from 1970, cut downwards. */
    public static long micros(String column, Block block, int position) {
        VariableWidthBlock values = (VariableWidthBlock) block.getUnderlyingValueBlock();
        return micros(
                column, values.getRawSlice(), values.getRawSliceOffset(block.getUnderlyingValuePosition(position)));
    }

    /** The same for a whole block. Only what a row refers to is converted, since any other value may be out of range. */
    public static long[] micros(String column, Block block, Optional<long[]> validity) {
        VariableWidthBlock values = (VariableWidthBlock) block.getUnderlyingValueBlock();
        Slice bytes = values.getRawSlice();
        int[] offsets = values.getRawOffsets();
        int base = values.getRawArrayBase();
        long[] valid = validity.orElse(null);
        long[] micros = new long[block.getPositionCount()];
        int[] ids = block instanceof DictionaryBlock encoded ? encoded.getRawIds() : null;
        int firstId = block instanceof DictionaryBlock encoded ? encoded.getRawIdsOffset() : 0;
        int step = block instanceof RunLengthEncodedBlock ? 0 : 1;
        for (int position = 0; position < micros.length; position++) {
            if (valid == null || Bitmap.isSet(valid, 0, position)) {
                int value = ids == null ? position * step : ids[firstId + position];
                micros[position] = micros(column, bytes, offsets[base + value]);
            }
        }
        return micros;
    }

    private static long micros(String column, Slice bytes, int offset) {
        long nanos = bytes.getLong(offset);
        long day = bytes.getInt(offset + Long.BYTES) - JULIAN_DAY_OF_1970;
        long time = Math.floorDiv(nanos, NANOSECONDS_PER_MICROSECOND);
        // Spark counts from Julian day 0 in 64 bits. Its last 6,700 years wrap there, and wrap back here.
        if (Math.abs(day) > SAFE_DAYS && !fitsLong(day, time) && !fitsLong(day + JULIAN_DAY_OF_1970, time)) {
            throw new TimeOutOfRangeException(
                    column,
                    Instant.EPOCH.plus(Duration.ofDays(day)).plusNanos(nanos).toString());
        }
        return day * MICROSECONDS_PER_DAY + time;
    }

    private static boolean fitsLong(long days, long micros) {
        return BigInteger.valueOf(days)
                        .multiply(BigInteger.valueOf(MICROSECONDS_PER_DAY))
                        .add(BigInteger.valueOf(micros))
                        .bitLength()
                < Long.SIZE;
    }
}
