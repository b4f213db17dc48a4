package dev.sluice.datafile.text.format;

import static java.util.Locale.ENGLISH;

import io.trino.spi.type.Type;

public record TextColumn(String name, Type type) {
    /** A name in the form in which names are compared, and in which an inferred column gets it. */
    public static String normalize(String name) {
        return name.isEmpty() ? "_" : name.toLowerCase(ENGLISH);
    }
}
