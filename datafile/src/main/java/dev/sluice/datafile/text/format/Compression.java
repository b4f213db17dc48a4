package dev.sluice.datafile.text.format;

import static java.util.Locale.ENGLISH;

import java.util.List;
import java.util.stream.Stream;

public enum Compression {
    NONE(),
    GZIP(".gz", ".gzip"),
    ZSTANDARD(".zst", ".zstd"),
    BZIP2(".bz2");

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> extensions;

    Compression(String... extensions) {
        this.extensions = List.of(extensions);
    }

    public static Compression ofFileName(String name) {
        String lower = name.toLowerCase(ENGLISH);
        return Stream.of(values())
                .filter(compression -> compression.extensions.stream().anyMatch(lower::endsWith))
                .findFirst()
                .orElse(NONE);
    }
}
