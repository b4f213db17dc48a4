package dev.sluice.datafile.text.value;

import dev.sluice.datafile.text.format.TextOptions;
import java.util.Arrays;
import java.util.List;

/** The texts that the argument {@code null_values} lists. */
public final class NullValues {
    private final char[][] texts;

    public NullValues(TextOptions options) {
        texts = options.nullValues().orElse(List.of()).stream()
                .map(String::toCharArray)
                .toArray(char[][]::new);
    }

    public boolean contains(char[] text, int from, int to) {
        for (char[] listed : texts) {
            if (Arrays.equals(listed, 0, listed.length, text, from, to)) {
                return true;
            }
        }
        return false;
    }
}
