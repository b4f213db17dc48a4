package dev.sluice.log.expression;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableMap;
import dev.sluice.log.expression.Token.Kind;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.FieldPath;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * Double quotes make a string for Spark, and a name for Trino and delta-rs. Here they are a name wherever they name a
 * column and a column can stand. Backticks and single quotes mean the same to all, so the text is respelled with those.
 */
public final class QuotedNames {
    /** The place of the argument that is a unit or a pattern, as in {@code date_trunc("day", ts)}. */
    private static final ImmutableMap<String, Integer> UNIT_ARGUMENTS = ImmutableMap.of(
            "date_trunc", 0,
            "date_part", 0,
            "datepart", 0,
            "trunc", 1,
            "date_format", 1,
            "to_date", 1,
            "to_timestamp", 1,
            "unix_timestamp", 1,
            "to_unix_timestamp", 1,
            "from_unixtime", 1);

    private final String text;
    private final List<Token> tokens;
    private final List<Place> places = new ArrayList<>();

    /** What can stand where a token does. */
    private enum Place {
        ONLY_STRING,
        ONLY_NAME,
        EITHER
    }

    private record OpenCall(String function, int argument) {}

    private QuotedNames(String text) {
        this.text = text;
        this.tokens = Lexer.tokens(text, Dialect.SPARK);
        Deque<OpenCall> calls = new ArrayDeque<>();
        for (int index = 0; index < tokens.size(); index++) {
            Token token = tokens.get(index);
            if (token.is("(")) {
                calls.push(new OpenCall(word(index - 1), 0));
            } else if (token.is(")")) {
                calls.poll();
            } else if (token.is(",") && !calls.isEmpty()) {
                OpenCall call = calls.pop();
                calls.push(new OpenCall(call.function(), call.argument() + 1));
            }
            boolean isUnit = !calls.isEmpty()
                    && UNIT_ARGUMENTS.getOrDefault(calls.peek().function(), -1)
                            == calls.peek().argument();
            places.add(isUnit ? Place.ONLY_STRING : place(index));
        }
    }

    /** A stored expression as Spark would have to spell it. Double quotes that name no column stay a string. */
    static String resolve(String text, DeltaStruct schema) {
        if (text.indexOf('"') < 0) {
            return text;
        }
        QuotedNames names = new QuotedNames(text);
        return names.respell(index -> names.asName(index, schema));
    }

    /** What a user typed, in a spelling that is safe to store. Refuses double quotes that may be a mistyped column. */
    public static String forStoring(String text, DeltaStruct schema) {
        QuotedNames names = new QuotedNames(text);
        String stored = names.respell(index -> {
            if (names.written(index).startsWith("'") && names.at(index).text().contains("'")) {
                // Before 4.1, Spark takes a doubled quote for the end of one string and the start of the next.
                return Optional.of(Literals.quote(names.at(index).text()));
            }
            return names.asName(index, schema)
                    .or(() -> names.asString(index).map(string -> {
                        if (names.places.get(index) == Place.EITHER) {
                            throw Errors.unsupported(
                                    "there is no column %s. Double quotes name a column; a string is written %s%s"
                                            .formatted(
                                                    names.written(index),
                                                    string,
                                                    schema.offerNearest(names.name(index))));
                        }
                        return string;
                    }));
        });
        Parser.parseSpark(stored);
        return stored;
    }

    /** Respells what a column that is new in the schema would give another meaning. */
    public static String keepMeaning(String text, DeltaStruct before, DeltaStruct after) {
        QuotedNames names = new QuotedNames(text);
        return names.respell(index -> {
            String word = names.word(index);
            if (TypeChecker.WITHOUT_PARENTHESES.contains(word)
                    && names.places.get(index) != Place.ONLY_NAME
                    && !names.at(index + 1).is("(")
                    && before.field(word).isEmpty()
                    && after.field(word).isPresent()) {
                return Optional.of(names.written(index) + "()");
            }
            return names.asName(index, before).isEmpty()
                            && names.asName(index, after).isPresent()
                    ? names.asString(index)
                    : Optional.empty();
        });
    }

    private Place place(int index) {
        Token previous = at(index - 1);
        Token next = at(index + 1);
        if (previous.is(".") || next.is(".")) {
            return Place.ONLY_NAME;
        }
        boolean continuesLiteral = Parser.LITERAL_TYPES.contains(word(index - 1))
                || previous.is("interval")
                || previous.is("escape")
                || previous.kind() == Kind.STRING
                || next.kind() == Kind.STRING;
        return continuesLiteral ? Place.ONLY_STRING : Place.EITHER;
    }

    /** In the schema's letter case, which delta-rs insists on. */
    private Optional<String> asName(int index, DeltaStruct schema) {
        if (!isDoubleQuoted(index) || places.get(index) == Place.ONLY_STRING) {
            return Optional.empty();
        }
        return path(index)
                .findField(schema)
                .map(DeltaField::name)
                .or(() -> Optional.of(name(index)).filter(_ -> places.get(index) == Place.ONLY_NAME))
                .map(name -> '`' + name.replace("`", "``") + '`');
    }

    private Optional<String> asString(int index) {
        return isDoubleQuoted(index) ? Optional.of(Literals.quote(at(index).text())) : Optional.empty();
    }

    /** The dotted name that ends with a token. */
    private FieldPath path(int index) {
        List<String> names = new ArrayList<>(List.of(name(index)));
        for (int part = index; at(part - 1).is("."); part -= 2) {
            names.add(name(part - 2));
        }
        return new FieldPath(names.reversed());
    }

    /** A backslash escapes nothing in a name. */
    private String name(int index) {
        Token token = at(index);
        return isDoubleQuoted(index)
                ? text.substring(token.start() + 1, token.end() - 1).replace("\"\"", "\"")
                : token.text();
    }

    private boolean isDoubleQuoted(int index) {
        return at(index).kind() == Kind.STRING && text.charAt(at(index).start()) == '"';
    }

    private String word(int index) {
        return at(index).kind() == Kind.WORD ? at(index).text().toLowerCase(ENGLISH) : "";
    }

    private String written(int index) {
        return text.substring(at(index).start(), at(index).end());
    }

    /** The end, for a position before the first token or past the last. */
    private Token at(int index) {
        return index >= 0 && index < tokens.size() ? tokens.get(index) : tokens.getLast();
    }

    private String respell(IntFunction<Optional<String>> spelling) {
        StringBuilder result = new StringBuilder();
        int copied = 0;
        for (int index = 0; index < tokens.size(); index++) {
            Token token = tokens.get(index);
            result.append(text, copied, token.start())
                    .append(spelling.apply(index).orElse(written(index)));
            copied = token.end();
        }
        return result.toString();
    }
}
