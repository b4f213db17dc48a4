package dev.sluice.log.text;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import java.nio.ByteBuffer;

/** The ZeroMQ variant of Base85: five characters for every four bytes. */
public final class Z85 {
    private static final String ALPHABET =
            "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
    private static final int GROUP_LENGTH = 5;

    private Z85() {}

    /** Takes a multiple of four bytes. */
    public static String encode(ByteBuffer bytes) {
        StringBuilder text = new StringBuilder();
        char[] digits = new char[GROUP_LENGTH];
        while (bytes.hasRemaining()) {
            long group = Integer.toUnsignedLong(bytes.getInt());
            for (int index = GROUP_LENGTH - 1; index >= 0; index--) {
                digits[index] = ALPHABET.charAt((int) (group % ALPHABET.length()));
                group /= ALPHABET.length();
            }
            text.append(digits);
        }
        return text.toString();
    }

    public static ByteBuffer decode(String text) {
        checkArgument(text.length() % GROUP_LENGTH == 0, "%s characters cannot be Z85", text.length());
        ByteBuffer bytes = ByteBuffer.allocate(text.length() / GROUP_LENGTH * Integer.BYTES);
        for (int start = 0; start < text.length(); start += GROUP_LENGTH) {
            int padding = start + GROUP_LENGTH == text.length() ? padding(text, start) : 0;
            long group = 0;
            for (int index = start + padding; index < start + GROUP_LENGTH; index++) {
                int digit = ALPHABET.indexOf(text.charAt(index));
                checkArgument(digit >= 0, "'%s' is not a Z85 character", text.charAt(index));
                group = group * ALPHABET.length() + digit;
            }
            int size = Integer.BYTES - padding;
            checkArgument(group >> (size * Byte.SIZE) == 0, "the Z85 group at character %s is out of range", start);
            bytes.put(Ints.toByteArray((int) group), padding, size);
        }
        return bytes.flip();
    }

    /** Rust's encoder starts a short last group with a '#' for each missing byte. No whole group can start with one. */
    private static int padding(String text, int start) {
        int count = 0;
        while (count < Integer.BYTES - 1 && text.charAt(start + count) == '#') {
            count++;
        }
        return count;
    }
}
