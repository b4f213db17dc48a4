package dev.sluice.log.bounds;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.sluice.log.json.LogJson;
import java.util.Arrays;

/**
 * Steps over JSON bytes without making tokens of what it passes. Pruning wants a few values of each file's statistics,
 * and a full parser spends four fifths of its time on the others. Malformed input throws IllegalArgumentException.
 */
final class JsonCursor {
    private byte[] bytes = new byte[0];
    private int position;
    private int end;

    void reset(byte[] array, int start, int length) {
        bytes = array;
        position = start;
        end = start + length;
    }

    /** The next byte that is not white space. */
    byte peek() {
        while (position < end && (bytes[position] & 0xFF) <= ' ') {
            position++;
        }
        checkArgument(position < end, "the text ends early");
        return bytes[position];
    }

    boolean accept(char expected) {
        boolean found = peek() == expected;
        position += found ? 1 : 0;
        return found;
    }

    /** Passes these very bytes, if they come next. */
    boolean accept(byte[] expected) {
        int after = position + expected.length;
        boolean found = after <= end && Arrays.equals(bytes, position, after, expected, 0, expected.length);
        position = found ? after : position;
        return found;
    }

    int position() {
        return position;
    }

    byte[] bytesSince(int start) {
        return Arrays.copyOfRange(bytes, start, position);
    }

    /** A string's content, or the text of a number or literal. */
    String readScalar() {
        boolean quoted = peek() == '"';
        int start = position;
        skipValue();
        if (!quoted) {
            return new String(bytes, start, position - start, UTF_8);
        }
        String content = new String(bytes, start + 1, position - start - 2, UTF_8);
        try {
            return content.indexOf('\\') < 0 ? content : LogJson.MAPPER.readValue('"' + content + '"', String.class);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e);
        }
    }

    void skipValue() {
        byte first = peek();
        if (first == '"') {
            position = afterString(position + 1);
        } else if (first == '{' || first == '[') {
            position++;
            skipRestOfContainer();
        } else {
            while (position < end && bytes[position] > ' ' && bytes[position] != ',' && bytes[position] != '}') {
                position++;
            }
            // A number at the very end may have been cut short.
            checkArgument(position < end, "the text ends early");
        }
    }

    void skipRestOfContainer() {
        int depth = 1;
        int index = position;
        while (depth > 0) {
            checkArgument(index < end, "the text ends early");
            byte next = bytes[index++];
            // The two kinds of bracket differ in one bit.
            int bracket = next | 0x20;
            if (next == '"') {
                index = afterString(index);
            } else if (bracket == '{') {
                depth++;
            } else if (bracket == '}') {
                depth--;
            }
        }
        position = index;
    }

    private int afterString(int contentStart) {
        for (int index = contentStart; index < end; index++) {
            if (bytes[index] == '"') {
                return index + 1;
            }
            if (bytes[index] == '\\') {
                index++;
            }
        }
        throw new IllegalArgumentException("the text ends in a string");
    }
}
