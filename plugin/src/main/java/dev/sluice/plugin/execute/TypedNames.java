package dev.sluice.plugin.execute;

import static java.util.Locale.ENGLISH;

import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names that users write inside a string, where SQL's own rules for identifiers do not reach. */
public final class TypedNames {
    private static final Pattern QUOTED = Pattern.compile("(?s)([\"`])(.+)\\1");

    private TypedNames() {}

    /** In lower case. Spaces and quotes around a name are no part of it, unless something has just that name. */
    public static String read(String text, Predicate<String> exists) {
        String typed = text.toLowerCase(ENGLISH);
        Matcher quoted = QUOTED.matcher(typed.strip());
        String plain =
                quoted.matches() ? quoted.group(2).replace(quoted.group(1).repeat(2), quoted.group(1)) : typed.strip();
        return plain.equals(typed) || exists.test(typed) ? typed : plain;
    }
}
