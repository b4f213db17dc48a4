package dev.sluice.datafile.text.csv;

import static java.util.Objects.requireNonNull;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import dev.sluice.datafile.text.format.BadTextException;
import dev.sluice.datafile.text.format.TextLimits;
import dev.sluice.datafile.text.value.Characters;
import java.io.Reader;
import java.util.Arrays;
import java.util.Iterator;

/** The records of some text, one at a time. The fields of the current one lie in one buffer, so none becomes a string. */
final class CsvRecords extends CsvCallbackHandler<CsvRecords> {
    private final Iterator<CsvRecords> parser;
    private final boolean padded;
    private char[] text = new char[1024];
    private int[] ends = new int[32];
    private boolean[] quoted = new boolean[32];
    private int count;
    private int length;
    private long line;

    CsvRecords(Reader input, CsvDialect dialect) {
        padded = dialect.padded();
        parser = CsvReader.builder()
                .fieldSeparator(dialect.separator())
                .trimWhitespacesAroundQuotes(padded)
                .allowUnclosedQuote(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                // The text's own limit comes first.
                .maxBufferSize(2 * TextLimits.MAX_RECORD_SIZE)
                .build(this, input)
                .iterator();
    }

    /** Returns false at the end. An empty line is a record without fields. */
    boolean next() {
        try {
            if (!parser.hasNext()) {
                return false;
            }
            parser.next();
            return true;
        } catch (CsvParseException e) {
            if (e.getCause() != null) {
                throw e.getCause() instanceof RuntimeException own ? own : e;
            }
            // The parser counts lines from the start of the range.
            throw new BadTextException(
                    "%s. A quoted field must end with a quote, and a quote inside it must be doubled. If the separator was mistaken, set separator"
                            .formatted(requireNonNull(e.getMessage())
                                    .replaceAll(" \\(record starting at line \\d+\\)", "")));
        }
    }

    long line() {
        return line;
    }

    int count() {
        return count;
    }

    char[] text() {
        return text;
    }

    int from(int field) {
        return field == 0 ? 0 : ends[field - 1];
    }

    int to(int field) {
        return ends[field];
    }

    boolean isQuoted(int field) {
        return quoted[field];
    }

    String string(int field) {
        return new String(text, from(field), to(field) - from(field));
    }

    boolean isBlankFrom(int field) {
        return field >= count || Characters.isBlank(text, from(field), length);
    }

    @Override
    protected void beginRecord(long startingLine) {
        line = startingLine;
        count = 0;
        length = 0;
    }

    @Override
    protected void addField(char[] buffer, int offset, int size, boolean inQuotes) {
        int padding = padded && count > 0 && !inQuotes && size > 0 && buffer[offset] == ' ' ? 1 : 0;
        if (count == ends.length) {
            if (count == TextLimits.MAX_COLUMNS) {
                throw TextLimits.tooManyColumns();
            }
            ends = Arrays.copyOf(ends, Math.min(2 * count, TextLimits.MAX_COLUMNS));
            quoted = Arrays.copyOf(quoted, ends.length);
        }
        if (length + size > text.length) {
            text = Arrays.copyOf(text, Math.max(2 * text.length, length + size));
        }
        System.arraycopy(buffer, offset + padding, text, length, size - padding);
        length += size - padding;
        ends[count] = length;
        quoted[count++] = inQuotes;
    }

    @Override
    protected CsvRecords buildRecord() {
        return this;
    }

    @Override
    protected RecordType getRecordType() {
        return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
        return count;
    }

    @Override
    protected void setComment(char[] buffer, int offset, int size) {
        throw new IllegalStateException("Comments are off");
    }

    @Override
    protected void setEmpty() {}
}
