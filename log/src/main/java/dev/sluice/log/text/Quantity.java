package dev.sluice.log.text;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A number with its unit. Bad text throws an {@link IllegalArgumentException} whose message follows "which". */
record Quantity(BigDecimal number, String unit) {
    private static final Pattern NEXT = Pattern.compile(
            "\\G(?:(?<=[\\pL'])(?:,|,? (?i:and) ))? ?['\"]?([+-]?) ?((?:\\d{1,30}(?:\\.\\d{0,30})?|\\.\\d{1,30})(?:[eE][+-]?\\d{1,2})?)['\"]? ?(\\pL*+)['\"]?");
    private static final Pattern SPLIT_DIGITS = Pattern.compile("\\d[,_' ]\\d");

    /** With any run of white space, such as the no-break space of a pasted text, as one blank. */
    static String tidy(String text) {
        return CharMatcher.whitespace().trimAndCollapseFrom(text, ' ');
    }

    /** All of a tidy text; never none. */
    static List<Quantity> readAll(String text) {
        checkArgument(!text.isEmpty(), "is empty");
        checkArgument(
                !SPLIT_DIGITS.matcher(text).find(),
                "has a separator between digits that could mark thousands or a fraction");
        List<Quantity> parts = new ArrayList<>();
        Matcher next = NEXT.matcher(text);
        int end = 0;
        while (next.find()) {
            parts.add(new Quantity(new BigDecimal(next.group(1) + next.group(2)), next.group(3)));
            end = next.end();
        }
        checkArgument(end == text.length(), "is not a number with a unit");
        checkArgument(parts.stream().allMatch(part -> !part.unit.isEmpty() || text.equals("0")), "has no unit");
        return parts;
    }

    static TrinoException refusal(
            String name, String text, IllegalArgumentException cause, String example, ErrorCodeSupplier code) {
        return new TrinoException(
                code, "%s is '%s', which %s. It must be %s".formatted(name, text, cause.getMessage(), example));
    }
}
