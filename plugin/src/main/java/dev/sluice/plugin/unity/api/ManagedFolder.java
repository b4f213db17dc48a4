package dev.sluice.plugin.unity.api;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The folder of a managed table, which the catalog names by the table's id. */
public record ManagedFolder(String root, String tableId) {
    private static final Pattern AT_OR_BELOW =
            Pattern.compile("(.*/tables/(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}))(?:/.*)?");

    /** By its name alone, so the table need not exist. */
    public static Optional<ManagedFolder> around(String location) {
        return Optional.of(AT_OR_BELOW.matcher(location))
                .filter(Matcher::matches)
                .map(found -> new ManagedFolder(found.group(1), found.group(2)));
    }
}
