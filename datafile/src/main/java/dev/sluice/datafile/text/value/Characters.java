package dev.sluice.datafile.text.value;

import com.google.common.base.Ascii;

/** Tests on a stretch of a buffer, which spare making a string of it. */
public final class Characters {
    private Characters() {}

    public static boolean isBlank(char[] text, int from, int to) {
        return trimStart(text, from, to) == to;
    }

    public static int trimStart(char[] text, int from, int to) {
        int start = from;
        while (start < to && text[start] <= ' ') {
            start++;
        }
        return start;
    }

    public static int trimEnd(char[] text, int from, int to) {
        int end = to;
        while (end > from && text[end - 1] <= ' ') {
            end--;
        }
        return end;
    }

    /** Whether the text is a lower-case word, in any case and with any spaces around it. */
    static boolean isWord(char[] text, int from, int to, String word) {
        int start = trimStart(text, from, to);
        if (trimEnd(text, start, to) - start != word.length()) {
            return false;
        }
        for (int index = 0; index < word.length(); index++) {
            if (Ascii.toLowerCase(text[start + index]) != word.charAt(index)) {
                return false;
            }
        }
        return true;
    }

    public static boolean isBoolean(char[] text, int from, int to) {
        return isWord(text, from, to, "true") || isWord(text, from, to, "false");
    }

    static boolean isDigit(char character) {
        return character >= '0' && character <= '9';
    }
}
