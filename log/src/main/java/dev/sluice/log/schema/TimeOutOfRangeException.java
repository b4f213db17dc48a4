package dev.sluice.log.schema;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_LIMIT_EXCEEDED;

import io.trino.spi.TrinoException;

/** A sound value in a timestamp column that Trino cannot hold, as after another engine widened a far date. */
public final class TimeOutOfRangeException extends TrinoException {
    private final String value;

    public TimeOutOfRangeException(String column, String value) {
        this(
                column,
                value,
                "timestamps end about 292,000 years from 1970. Correct the value with the engine that wrote it, or, if it was widened from date, restore the version before that");
    }

    private TimeOutOfRangeException(String column, String value, String limit) {
        super(
                SLUICE_LIMIT_EXCEEDED,
                "%s holds %s, but %s".formatted(column.isEmpty() ? "The table" : "The column " + column, value, limit));
        this.value = value;
    }

    /** @param column empty if it is not known */
    public static TimeOutOfRangeException ofInstant(String column, String value) {
        return new TimeOutOfRangeException(
                column,
                value,
                "Trino's timestamps with a time zone end about 71,000 years from 1970. Correct the value with the engine that wrote it");
    }

    public String value() {
        return value;
    }
}
