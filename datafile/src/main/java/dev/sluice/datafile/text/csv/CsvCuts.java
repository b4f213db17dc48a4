package dev.sluice.datafile.text.csv;

import dev.sluice.datafile.text.format.TextLimits;
import io.airlift.slice.Slices;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;

/**
 * Finds where a record starts in the middle of a file. A line break there either ends a record or lies in a quoted
 * field. Both readings are followed until one breaks the rules or the limit on records, or until they agree.
 */
final class CsvCuts {
    private static final int BUFFER_BYTES = 64 << 10;

    private enum State {
        FIELD_START,
        UNQUOTED,
        QUOTED,
        AFTER_QUOTE,
        IMPOSSIBLE
    }

    private static final class Reading {
        private final byte separator;
        private State state;
        private long quoteStart;
        private long recordStart = -1;
        /** The start of its first record with content. Empty ones are rows only if such a record follows. */
        private long cut = -1;

        Reading(byte separator, State state) {
            this.separator = separator;
            this.state = state;
        }

        void step(byte next, long position) {
            if (state == State.IMPOSSIBLE) {
                return;
            }
            if (cut < 0 && Byte.toUnsignedInt(next) > ' ' && next != separator && next != '"') {
                cut = recordStart;
            }
            if (state == State.QUOTED) {
                state = next == '"' ? State.AFTER_QUOTE : State.QUOTED;
            } else if (isLineBreak(next)) {
                state = State.FIELD_START;
                recordStart = position + 1;
            } else if (next == separator) {
                state = State.FIELD_START;
            } else if (next == '"' && state != State.UNQUOTED) {
                quoteStart = state == State.FIELD_START ? position : quoteStart;
                state = State.QUOTED;
            } else {
                state = state == State.AFTER_QUOTE ? State.IMPOSSIBLE : State.UNQUOTED;
            }
        }

        void checkQuote(long position, boolean atEnd) {
            if (state == State.QUOTED && (atEnd || position - quoteStart > TextLimits.MAX_RECORD_SIZE)) {
                state = State.IMPOSSIBLE;
            }
        }
    }

    private final Reading outside;
    private final Reading inside;
    private boolean started;

    private CsvCuts(byte separator) {
        outside = new Reading(separator, State.FIELD_START);
        inside = new Reading(separator, State.QUOTED);
    }

    static OptionalLong find(InputStream bytes, long window, byte separator) throws IOException {
        CsvCuts cuts = new CsvCuts(separator);
        byte[] buffer = new byte[BUFFER_BYTES];
        long position = 0;
        while (position <= window + TextLimits.MAX_RECORD_SIZE) {
            // Whole buffers, so that the result does not depend on how the store delivers the bytes.
            int count = bytes.readNBytes(buffer, 0, buffer.length);
            cuts.scan(buffer, count, position);
            position += count;
            boolean atEnd = count < buffer.length;
            if (cuts.settled() < 0) {
                cuts.outside.checkQuote(position, atEnd);
                cuts.inside.checkQuote(position, atEnd);
            }
            long cut = cuts.settled();
            if (cut >= 0 || atEnd) {
                return cut >= 0 && cut <= window ? OptionalLong.of(cut) : OptionalLong.empty();
            }
        }
        return OptionalLong.empty();
    }

    private void scan(byte[] buffer, int count, long position) {
        boolean waitsForQuote = outside.cut >= 0
                && inside.state == State.QUOTED
                && (outside.state == State.UNQUOTED || outside.state == State.FIELD_START);
        // Without a quote, only the last byte matters to either reading.
        int first = waitsForQuote && Slices.wrappedBuffer(buffer, 0, count).indexOfByte((byte) '"') < 0
                ? Math.max(count - 1, 0)
                : 0;
        for (int index = first; index < count && settled() < 0; index++) {
            byte next = buffer[index];
            started |= isLineBreak(next);
            if (started) {
                outside.step(next, position + index);
                inside.step(next, position + index);
                if (isLineBreak(next) && outside.state == State.FIELD_START && inside.state == State.FIELD_START) {
                    // From here on they are one, but what either found before is not sure.
                    inside.state = State.IMPOSSIBLE;
                    outside.cut = -1;
                }
            }
        }
    }

    /** The cut of the only reading that is left, or -1. */
    private long settled() {
        if (outside.state == State.IMPOSSIBLE) {
            return inside.state == State.IMPOSSIBLE ? -1 : inside.cut;
        }
        return inside.state == State.IMPOSSIBLE ? outside.cut : -1;
    }

    private static boolean isLineBreak(byte next) {
        return next == '\n' || next == '\r';
    }
}
