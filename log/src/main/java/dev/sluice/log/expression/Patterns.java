package dev.sluice.log.expression;

import static dev.sluice.log.schema.DeltaPrimitive.BOOLEAN;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static java.lang.Math.toIntExact;

import com.google.common.base.Strings;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** LIKE and the regular expressions, which in Spark are Java's. */
final class Patterns {
    private Patterns() {}

    static void define(FunctionTable table) {
        table.define("like", 2, 3, terms -> {
            String escape = terms.size() == 3 ? text(terms.get(2), "the escape character") : "\\";
            if (escape.length() != 1) {
                throw Errors.unsupported("the escape must be one character");
            }
            return matching(
                    BOOLEAN,
                    terms.subList(0, 2),
                    pattern -> like(pattern, escape.charAt(0)),
                    (matcher, _) -> matcher.matches());
        });
        table.define("ilike", 2, 3, arguments -> {
            List<Term> terms = new ArrayList<>(arguments);
            terms.subList(0, 2).replaceAll(term -> table.call("lower", term));
            return table.call("like", terms);
        });
        searching(table, "rlike regexp regexp_like", BOOLEAN, Matcher::find);
        table.define(
                "regexp_replace",
                3,
                terms -> matching(
                        STRING, terms, Patterns::regex, (matcher, values) -> matcher.replaceAll(values.text(2))));
        searching(table, "regexp_count", INTEGER, found -> found.results().count());
        searching(table, "regexp_substr", STRING, found -> found.find() ? Strings.emptyToNull(found.group()) : null);
        table.define("regexp_extract_all", 2, 3, terms -> {
            int group = group(terms);
            return matching(
                    new DeltaArray(STRING, true),
                    terms.subList(0, 2),
                    Patterns::regex,
                    (matcher, _) -> matcher.results()
                            .map(match -> Strings.nullToEmpty(match.group(group)))
                            .toList());
        });
        table.define("regexp_extract", 2, 3, terms -> {
            int group = group(terms);
            return matching(
                    STRING,
                    terms.subList(0, 2),
                    Patterns::regex,
                    (matcher, _) -> matcher.find() ? Strings.nullToEmpty(matcher.group(group)) : "");
        });
        table.define("split", 2, 3, terms -> {
            String separator = text(terms.get(1), "the separator");
            if (separator.isEmpty()) {
                throw Errors.unsupported("split with an empty separator is not supported");
            }
            Pattern pattern = regex(separator);
            Term limit = terms.size() == 3 ? Casts.implicit(terms.get(2), INTEGER) : Term.literal(INTEGER, -1L);
            return Term.strict(
                    new DeltaArray(STRING, true),
                    List.of(Casts.implicit(terms.get(0), STRING), limit),
                    values -> List.of(pattern.split(values.text(0), values.whole(1) > 0 ? (int) values.whole(1) : -1)));
        });
    }

    private static void searching(FunctionTable table, String names, DeltaType type, Function<Matcher, Object> result) {
        table.define(names, 2, terms -> matching(type, terms, Patterns::regex, (matcher, _) -> result.apply(matcher)));
    }

    private static int group(List<Term> terms) {
        return terms.size() == 3
                ? toIntExact((Long) Casts.implicit(terms.get(2), INTEGER).requireConstant("the group"))
                : 1;
    }

    static String text(Term term, String role) {
        return (String) Casts.implicit(term, STRING).requireConstant(role);
    }

    /** Takes the text, the pattern, and any further strings. */
    private static Term matching(
            DeltaType result,
            List<Term> arguments,
            Function<String, Pattern> compiler,
            BiFunction<Matcher, Arguments, Object> function) {
        List<Term> terms = Casts.implicitAll(arguments, STRING);
        Optional<Pattern> fixed = Optional.of(terms.get(1))
                .filter(Term::constant)
                .map(term -> (String) term.evaluate(null))
                .map(compiler);
        return Term.strict(result, terms, values -> {
            Matcher matcher =
                    fixed.orElseGet(() -> compiler.apply(values.text(1))).matcher(values.text(0));
            try {
                return function.apply(matcher, values);
            } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                throw Errors.invalidArgument(e.getMessage());
            } catch (StackOverflowError _) {
                throw Errors.invalidArgument("the text is too long for the pattern");
            }
        });
    }

    private static Pattern regex(String pattern) {
        try {
            return Pattern.compile(pattern);
        } catch (PatternSyntaxException e) {
            throw Errors.invalidArgument("the pattern '%s' is invalid: %s".formatted(pattern, e.getDescription()));
        }
    }

    private static Pattern like(String pattern, char escape) {
        StringBuilder regex = new StringBuilder("(?s)");
        PrimitiveIterator.OfInt characters = pattern.codePoints().iterator();
        while (characters.hasNext()) {
            int next = characters.nextInt();
            if (next == escape) {
                int escaped = characters.hasNext() ? characters.nextInt() : -1;
                if (escaped != '%' && escaped != '_' && escaped != escape) {
                    throw Errors.invalidArgument(
                            "the pattern '%s' has a misplaced escape character".formatted(pattern));
                }
                regex.append(Pattern.quote(Character.toString(escaped)));
            } else {
                regex.append(
                        switch (next) {
                            case '%' -> ".*";
                            case '_' -> ".";
                            default -> Pattern.quote(Character.toString(next));
                        });
            }
        }
        return Pattern.compile(regex.toString());
    }
}
