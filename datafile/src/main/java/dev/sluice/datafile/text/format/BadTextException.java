package dev.sluice.datafile.text.format;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_LIMIT_EXCEEDED;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.sluice.log.error.SluiceErrorCode;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;

/** What is wrong with a file's content, said by code that does not know the file or the line. */
public final class BadTextException extends RuntimeException {
    private static final int SHOWN_LENGTH = 100;

    private final SluiceErrorCode code;

    public BadTextException(String message) {
        this(SLUICE_BAD_DATA, message);
    }

    private BadTextException(SluiceErrorCode code, String message) {
        super(message);
        this.code = code;
    }

    public static BadTextException pastLimit(String message) {
        return new BadTextException(SLUICE_LIMIT_EXCEEDED, message);
    }

    /** A file's text as a message shows it. */
    public static String show(String text) {
        return "'" + CharMatcher.javaIsoControl().replaceFrom(Ascii.truncate(text, SHOWN_LENGTH, "..."), ' ') + "'";
    }

    /** @param line from 1, or 0 if the fault is not that of one line */
    public TrinoException at(Location file, long line) {
        return new TrinoException(
                code, "Cannot read %s%s: %s".formatted(file, line > 0 ? ", line " + line : "", getMessage()), this);
    }
}
