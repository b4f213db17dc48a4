package dev.sluice.log.text;

import static java.util.Locale.ENGLISH;

import info.debatty.java.stringsimilarity.OptimalStringAlignment;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/** Finds the name that a misspelt one stands for. */
public final class Nearest {
    private static final OptimalStringAlignment EDITS = new OptimalStringAlignment();
    private static final int LETTERS_PER_EDIT = 3;

    private Nearest() {}

    /** Empty if every name is too far away to be what was meant. */
    public static Optional<String> to(String given, Collection<String> names) {
        String typed = given.strip().toLowerCase(ENGLISH);
        int allowed = (typed.length() + 1) / LETTERS_PER_EDIT;
        return names.stream()
                .filter(name -> Math.abs(name.length() - typed.length()) <= allowed)
                .map(name -> Map.entry(name, EDITS.distance(typed, name.toLowerCase(ENGLISH))))
                .filter(candidate -> candidate.getValue() <= allowed)
                .min(Map.Entry.<String, Double>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey);
    }

    /** A further sentence for a message that has no final stop, or nothing. */
    public static String offer(String given, Collection<String> names) {
        return to(given, names).map(". Did you mean '%s'?"::formatted).orElse("");
    }
}
