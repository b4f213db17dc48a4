package dev.sluice.datafile.text.format;

import static java.util.Locale.ENGLISH;

import java.util.Optional;

public enum TextKind {
    CSV,
    JSON;

    /** By the extension, which that of a compression may follow. */
    public static Optional<TextKind> ofFileName(String name) {
        String plain =
                Compression.ofFileName(name) == Compression.NONE ? name : name.substring(0, name.lastIndexOf('.'));
        return switch (plain.substring(Math.max(0, plain.lastIndexOf('.'))).toLowerCase(ENGLISH)) {
            case ".csv", ".tsv", ".tab", ".psv", ".txt" -> Optional.of(CSV);
            case ".json", ".jsonl", ".ndjson" -> Optional.of(JSON);
            default -> Optional.empty();
        };
    }
}
