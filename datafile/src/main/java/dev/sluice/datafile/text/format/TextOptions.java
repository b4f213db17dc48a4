package dev.sluice.datafile.text.format;

import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import io.trino.spi.TrinoException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;

/** The arguments that override what would be inferred. */
public record TextOptions(
        Optional<String> separator,
        Optional<Boolean> header,
        OptionalLong skipRows,
        Optional<String> encoding,
        Optional<List<String>> nullValues,
        Optional<String> decimalMark,
        Optional<String> dateFormat,
        Optional<String> timestampFormat) {
    public static final TextOptions NONE = new TextOptions(
            Optional.empty(),
            Optional.empty(),
            OptionalLong.empty(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty());

    private static final int MAX_SEPARATOR_LENGTH = 16;

    public TextOptions {
        // SQL strings have no escapes, and a tab is hard to type.
        separator = separator.map(text -> text.equals("\\t") ? "\t" : text);
        nullValues = nullValues.map(List::copyOf);
        check(
                separator,
                text -> !text.isEmpty()
                        && text.length() <= MAX_SEPARATOR_LENGTH
                        && CharMatcher.anyOf("\"\r\n").matchesNoneOf(text),
                "separator must have 1 to " + MAX_SEPARATOR_LENGTH + " characters, and no quote or line break");
        check(skipRows.stream().boxed().findAny(), rows -> rows >= 0, "skip_rows must not be negative");
        check(
                encoding,
                TextOptions::isCharset,
                "encoding must name a character set, such as 'windows-1252' or 'UTF-16'");
        check(decimalMark, Set.of(".", ",")::contains, "decimal_mark must be '.' or ','");
        check(
                dateFormat,
                pattern -> TimePatterns.isComplete(pattern, false),
                "date_format must be a pattern with a year (yyyy), a month (MM) and a day (dd), such as 'dd/MM/yyyy'");
        check(
                timestampFormat,
                pattern -> TimePatterns.isComplete(pattern, true),
                "timestamp_format must be a pattern with a date and a time of day, such as 'dd/MM/yyyy HH:mm:ss'");
    }

    public Charset charset() {
        return encoding.map(Charset::forName).orElse(UTF_8);
    }

    private static boolean isCharset(String name) {
        try {
            return Charset.isSupported(name);
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    private static <T> void check(Optional<T> value, Predicate<T> valid, String rule) {
        if (value.isPresent() && !valid.test(value.get())) {
            throw new TrinoException(INVALID_ARGUMENTS, "%s, but is '%s'".formatted(rule, value.get()));
        }
    }
}
