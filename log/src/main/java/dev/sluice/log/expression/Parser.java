package dev.sluice.log.expression;

import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableSet;
import dev.sluice.log.expression.Syntax.Call;
import dev.sluice.log.expression.Syntax.Literal;
import dev.sluice.log.expression.Token.Kind;
import dev.sluice.log.schema.DeltaPrimitive;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Spark SQL's expression grammar, one method for each level of precedence. */
final class Parser {
    /** Keeps parsing and evaluation within the stack. */
    static final int MAX_DEPTH = 100;

    static final ImmutableSet<String> LITERAL_TYPES =
            ImmutableSet.of("date", "timestamp", "timestamp_ltz", "timestamp_ntz", "x");

    private final Tokens tokens;
    private final Dialect dialect;
    private int depth;

    private Parser(String text, Dialect dialect) {
        this.tokens = new Tokens(text, dialect);
        this.dialect = dialect;
    }

    /** A text that only delta-rs can read is its own, and so all of it means what it means there. */
    static Syntax parse(String text) {
        try {
            return parseSpark(text);
        } catch (TrinoException _) {
            return new Parser(text, Dialect.DELTA_RS).whole();
        }
    }

    /** Refuses the spellings that only delta-rs knows. */
    static Syntax parseSpark(String text) {
        return new Parser(text, Dialect.SPARK).whole();
    }

    private Syntax whole() {
        Syntax syntax = expression();
        tokens.expectEnd();
        return syntax;
    }

    private String allowed(String function) {
        if (dialect == Dialect.SPARK && DeltaRsFunctions.SPARK_SPELLINGS.containsKey(function)) {
            throw Errors.unsupported("Spark has no function %s. Write %s"
                    .formatted(function, DeltaRsFunctions.SPARK_SPELLINGS.get(function)));
        }
        return function;
    }

    static TrinoException tooDeep() {
        return Errors.unsupported("it nests deeper than %s levels".formatted(MAX_DEPTH));
    }

    private Syntax nested(Supplier<Syntax> part) {
        if (++depth > MAX_DEPTH) {
            throw tooDeep();
        }
        Syntax syntax = part.get();
        depth--;
        return syntax;
    }

    private Syntax expression() {
        return nested(() -> connected("or", () -> connected("and", this::negation)));
    }

    private Syntax connected(String connective, Supplier<Syntax> operand) {
        List<Syntax> operands = separated(connective, operand);
        return operands.size() == 1 ? operands.getFirst() : new Call(connective, operands);
    }

    private List<Syntax> separated(String separator, Supplier<Syntax> operand) {
        List<Syntax> operands = new ArrayList<>();
        do {
            operands.add(operand.get());
        } while (tokens.accept(separator));
        return operands;
    }

    private Syntax negation() {
        return tokens.accept("not") || tokens.accept("!") ? new Call("not", nested(this::negation)) : predicate();
    }

    private Syntax predicate() {
        Syntax value = comparison();
        boolean isTest = tokens.accept("is");
        boolean negated = tokens.accept("not");
        Optional<Syntax> predicate = isTest ? test(value) : membership(value, negated);
        if (predicate.isEmpty() && (isTest || negated)) {
            throw tokens.unexpected();
        }
        return negated ? new Call("not", predicate.orElseThrow()) : predicate.orElse(value);
    }

    private Optional<Syntax> test(Syntax value) {
        if (tokens.accept("distinct", "from")) {
            return Optional.of(new Call("not", new Call("<=>", value, comparison())));
        }
        return tokens.acceptAny("null", "unknown", "true", "false").map(word -> switch (word) {
            case "true", "false" -> new Call("<=>", value, truth(word));
            default -> new Call("isnull", value);
        });
    }

    private Optional<Syntax> membership(Syntax value, boolean negated) {
        if (tokens.accept("between")) {
            Syntax low = comparison();
            tokens.expect("and");
            return Optional.of(new Call("between", value, low, comparison()));
        }
        if (tokens.accept("in", "(")) {
            List<Syntax> operands = separated(",", this::expression);
            tokens.expect(")");
            operands.addFirst(value);
            return Optional.of(new Call("in", operands));
        }
        return tokens.acceptAny("like", "ilike", "rlike", "regexp").map(operator -> {
            if (operator.endsWith("like")
                    && !operator.equals("rlike")
                    && tokens.peek(1).is("(")) {
                Optional<String> quantifier = tokens.acceptAny("any", "some", "all");
                if (quantifier.isPresent()) {
                    // NOT applies to each pattern, so "not like any" is "not (like all)".
                    return likeEach(operator, value, quantifier.get().equals("all") != negated);
                }
            }
            Syntax pattern = comparison();
            return tokens.accept("escape")
                    ? new Call(operator, value, pattern, primary())
                    : new Call(operator, value, pattern);
        });
    }

    private Syntax likeEach(String operator, Syntax value, boolean all) {
        tokens.expect("(");
        List<Syntax> tests = separated(",", () -> new Call(operator, value, expression()));
        return closed(tests.size() == 1 ? tests.getFirst() : new Call(all ? "and" : "or", tests), ")");
    }

    private Syntax comparison() {
        return chain(this::match, "=", "==", "<=>", "<>", "!=", "<", "<=", ">", ">=");
    }

    private Syntax match() {
        Syntax value = bitwise();
        boolean negated = tokens.accept("!", "~");
        if (!negated && !tokens.accept("~")) {
            return value;
        }
        Syntax match = new Call(allowed(DeltaRsFunctions.MATCHES), value, primary());
        return negated ? new Call("not", match) : match;
    }

    private Syntax bitwise() {
        return chain(() -> chain(() -> chain(this::sum, "&"), "^"), "|");
    }

    private Syntax sum() {
        return chain(() -> chain(this::signed, "*", "/", "%", "div"), "+", "-", "||");
    }

    private Syntax chain(Supplier<Syntax> operand, String... operators) {
        Syntax left = operand.get();
        for (Optional<String> operator = tokens.acceptAny(operators);
                operator.isPresent();
                operator = tokens.acceptAny(operators)) {
            left = inDialect(operator.get(), List.of(left, operand.get()));
        }
        return left;
    }

    private Syntax signed() {
        if (tokens.peek(1).kind() == Kind.NUMBER && tokens.accept("-")) {
            return suffixed(new Literal(Literals.number("-" + tokens.next().text())));
        }
        if (tokens.accept("~")) {
            return new Call("^", nested(this::signed), new Literal(Term.literal(DeltaPrimitive.BYTE, -1L)));
        }
        return tokens.acceptAny("-", "+")
                .<Syntax>map(sign -> new Call(sign.equals("-") ? "negative" : "positive", nested(this::signed)))
                .orElseGet(() -> suffixed(primary()));
    }

    private Syntax suffixed(Syntax base) {
        Syntax value = base;
        while (true) {
            if (tokens.accept(".")) {
                value = new Syntax.Member(value, tokens.name());
            } else if (tokens.accept("[")) {
                value = closed(new Call("[]", value, expression()), "]");
            } else if (tokens.accept("::")) {
                value = new Syntax.Cast(value, SparkTypes.parse(tokens), false);
            } else {
                return value;
            }
        }
    }

    private Syntax closed(Syntax syntax, String end) {
        tokens.expect(end);
        return syntax;
    }

    private Syntax primary() {
        if (tokens.accept("(")) {
            return closed(expression(), ")");
        }
        return switch (tokens.peek().kind()) {
            case NUMBER -> new Literal(Literals.number(tokens.next().text()));
            case STRING -> text(strings());
            case QUOTED_NAME -> new Syntax.Name(tokens.name());
            case WORD -> word(tokens.name());
            case SYMBOL, END -> throw tokens.unexpected();
        };
    }

    private String strings() {
        StringBuilder text = new StringBuilder();
        while (tokens.peek().kind() == Kind.STRING) {
            text.append(tokens.next().text());
        }
        return text.toString();
    }

    private Syntax word(String name) {
        String word = name.toLowerCase(ENGLISH);
        Kind next = tokens.peek().kind();
        if (next == Kind.STRING && LITERAL_TYPES.contains(word)) {
            return new Literal(Literals.typed(word, strings()));
        }
        if (word.equals("interval")
                && (next == Kind.STRING
                        || next == Kind.NUMBER
                        || (tokens.peek().is("-") && tokens.peek(1).kind() == Kind.NUMBER))) {
            return Literals.interval(tokens);
        }
        return switch (word) {
            case "null" -> new Literal(Term.literal(DeltaPrimitive.VOID, null));
            case "true", "false" -> truth(word);
            case "case" -> closed(cases(), "end");
            default -> tokens.accept("(") ? closed(call(allowed(word)), ")") : new Syntax.Name(name);
        };
    }

    private Syntax cases() {
        Optional<Syntax> operand = tokens.peek().is("when") ? Optional.empty() : Optional.of(expression());
        List<Syntax> parts = new ArrayList<>();
        while (tokens.accept("when")) {
            Syntax condition = closed(expression(), "then");
            parts.add(operand.isPresent() ? new Call("=", operand.get(), condition) : condition);
            parts.add(expression());
        }
        parts.add(tokens.accept("else") ? expression() : word("null"));
        return new Call("case", parts);
    }

    private Syntax call(String function) {
        if (tokens.peek().is(")")) {
            return new Call(function);
        }
        if (function.equals("cast") || function.equals("try_cast")) {
            return new Syntax.Cast(closed(expression(), "as"), SparkTypes.parse(tokens), function.equals("try_cast"));
        }
        if (function.equals("extract")) {
            return new Call("date_part", closed(text(tokens.name()), "from"), expression());
        }
        if (function.equals("trim")) {
            return trim();
        }
        if (function.equals("position")) {
            Syntax sought = nested(this::comparison);
            if (!tokens.accept("in")) {
                tokens.expect(",");
            }
            List<Syntax> arguments = separated(",", this::expression);
            arguments.addFirst(sought);
            return new Call(function, arguments);
        }
        List<Syntax> arguments = separated(",", this::argument);
        if (function.equals("overlay") && tokens.accept("placing")) {
            arguments.add(closed(expression(), "from"));
            arguments.addAll(separated("for", this::expression));
        }
        if (TimeDistances.WITH_UNIT.containsKey(function)
                && arguments.size() == 3
                && arguments.getFirst() instanceof Syntax.Name(String unit)) {
            return new Call(TimeDistances.WITH_UNIT.get(function), text(unit), arguments.get(1), arguments.get(2));
        }
        if (function.startsWith("substr") && tokens.accept("from")) {
            arguments.addAll(separated("for", this::expression));
        }
        if (arguments.size() == 2
                && arguments.getLast() instanceof Literal(Term last)
                && last.type() == DeltaPrimitive.STRING) {
            String word = (String) last.evaluate(null);
            if (function.equals(DeltaRsFunctions.GET_FIELD)) {
                return new Syntax.Member(arguments.getFirst(), word);
            }
            if (function.equals("decode") && word.equals("hex")) {
                return new Call(allowed(DeltaRsFunctions.DECODE_HEX), arguments.getFirst());
            }
        }
        return inDialect(function, arguments);
    }

    private Syntax argument() {
        if (!tokens.peek(1).is("->")) {
            return expression();
        }
        String variable = tokens.name();
        tokens.expect("->");
        return new Syntax.Lambda(variable, expression());
    }

    private Syntax trim() {
        String function =
                switch (tokens.acceptAny("leading", "trailing", "both").orElse("both")) {
                    case "leading" -> "ltrim";
                    case "trailing" -> "rtrim";
                    default -> "trim";
                };
        tokens.accept("from");
        Syntax first = expression();
        return tokens.accept("from") || tokens.accept(",")
                ? new Call(function, first, expression())
                : new Call(function, first);
    }

    private Syntax inDialect(String function, List<Syntax> arguments) {
        return new Call(dialect == Dialect.DELTA_RS ? DeltaRsFunctions.ownName(function) : function, arguments);
    }

    private static Syntax truth(String word) {
        return new Literal(Term.literal(DeltaPrimitive.BOOLEAN, word.equals("true")));
    }

    private static Syntax text(String value) {
        return new Literal(Term.literal(DeltaPrimitive.STRING, value));
    }
}
