package dev.sluice.datafile.text.source;

import dev.sluice.datafile.text.format.BadTextException;
import dev.sluice.datafile.text.format.TextLimits;
import dev.sluice.datafile.text.format.TextOptions;
import java.io.IOException;
import java.io.Reader;
import java.util.Arrays;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The characters of a file or a range. It can look ahead, and stops a parser whose record grows past the limit. */
public final class TextReader extends Reader {
    /** More than a parser reads ahead. */
    private static final int SLACK = 64 << 10;

    private static final int CHUNK = 8 << 10;

    private final Reader decoded;
    private final StoredBytes stored;
    private final boolean endsFile;
    private char[] ahead = new char[CHUNK];
    private int position;
    private int limit;
    private long consumed;
    private long recordStart;
    private long linesTaken;
    private LongSupplier line = () -> 0;

    TextReader(Reader decoded, StoredBytes stored, boolean endsFile) {
        this.endsFile = endsFile;
        this.decoded = decoded;
        this.stored = stored;
    }

    /** Passes what comes before a file's content: a byte-order mark, and the lines that the user asked to skip. */
    public void skipPreamble(TextOptions options) throws IOException {
        String start = peek(3);
        if (start.startsWith("\uFEFF")) {
            take(1);
        } else if (start.equals("\u00EF\u00BB\u00BF") || start.indexOf(0) >= 0) {
            throw new BadTextException("it is not %s text. Give the file's encoding, as in encoding => '%s'"
                    .formatted(options.charset().name(), start.indexOf(0) >= 0 ? "UTF-16LE" : "UTF-8"));
        }
        skipLines(options.skipRows().orElse(0));
    }

    /** The next characters, which stay unread. They are fewer only at the end. */
    public String peek(int count) throws IOException {
        fill(count);
        return new String(ahead, 0, Math.min(count, limit));
    }

    /** Passes what another reader of the same file has passed. */
    public void skipLike(TextReader other) throws IOException {
        while (consumed < other.consumed && (position < limit || fill(1))) {
            startRecord();
            take((int) Math.min(limit - position, other.consumed - consumed));
        }
        linesTaken = other.linesTaken;
    }

    public void skipLines(long count) throws IOException {
        long left = count;
        while (left > 0 && readLine() != null) {
            left--;
        }
    }

    /** Returns null at the end. */
    public @Nullable String readLine() throws IOException {
        startRecord();
        StringBuilder text = new StringBuilder();
        while (position < limit || fill(1)) {
            int end = position;
            while (end < limit && ahead[end] != '\n' && ahead[end] != '\r') {
                end++;
            }
            text.append(ahead, position, end - position);
            take(end - position);
            if (end < limit) {
                take(1);
                if (ahead[end] == '\r' && (position < limit || fill(1)) && ahead[position] == '\n') {
                    take(1);
                }
                linesTaken++;
                return text.toString();
            }
        }
        if (text.isEmpty()) {
            return null;
        }
        linesTaken++;
        return text.toString();
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        int wanted = Math.min(length, CHUNK);
        if (position == limit) {
            int count = decoded.read(buffer, offset, wanted);
            consume(Math.max(count, 0));
            return count;
        }
        int count = Math.min(wanted, limit - position);
        System.arraycopy(ahead, position, buffer, offset, count);
        take(count);
        return count;
    }

    /** Moves what is ahead to the start of the buffer, and adds to it until it has so many characters. */
    private boolean fill(int count) throws IOException {
        System.arraycopy(ahead, position, ahead, 0, limit - position);
        limit -= position;
        position = 0;
        while (limit < count) {
            if (limit == ahead.length) {
                ahead = Arrays.copyOf(ahead, 2 * limit);
            }
            int read = decoded.read(ahead, limit, ahead.length - limit);
            if (read < 0) {
                return false;
            }
            limit += read;
        }
        return true;
    }

    private void take(int count) {
        position += count;
        consume(count);
    }

    private void consume(int count) {
        consumed += count;
        if (consumed - recordStart > TextLimits.MAX_RECORD_SIZE + SLACK) {
            throw recordTooLarge();
        }
    }

    public static BadTextException recordTooLarge() {
        return BadTextException.pastLimit(
                "a record is larger than the limit of %s MB. A quote or a bracket may be left open"
                        .formatted(TextLimits.MAX_RECORD_SIZE >> 20));
    }

    public void startRecord() {
        recordStart = consumed;
    }

    /** Hands over to a parser, which counts its own lines from 1. Lines that are read one by one add to its count. */
    public void countLinesBy(LongSupplier parsed) {
        line = () -> linesTaken + parsed.getAsLong();
    }

    /** The line of the current record, counted from the first byte of this reader. Before any record it is 0. */
    public long line() {
        return line.getAsLong();
    }

    public long linesTaken() {
        return linesTaken;
    }

    public long consumedCharacters() {
        return consumed;
    }

    public boolean endsFile() {
        return endsFile;
    }

    long firstByte() {
        return stored.from();
    }

    public long storedBytes() {
        return stored.count();
    }

    public long readNanos() {
        return stored.nanos();
    }

    public long retainedBytes() {
        return TextSource.BUFFER_BYTES + (long) Character.BYTES * ahead.length;
    }

    @Override
    public void close() throws IOException {
        try (StoredBytes _ = stored) {
            decoded.close();
        }
    }
}
