package dev.sluice.log.expression;

import static dev.sluice.log.expression.FunctionTable.ANY;
import static dev.sluice.log.schema.DeltaPrimitive.BOOLEAN;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.VOID;
import static io.airlift.slice.Slices.utf8Slice;

import com.google.common.collect.Comparators;
import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.Slice;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Comparisons, three-valued logic and the choice between values. */
final class Logic {
    private Logic() {}

    static void define(FunctionTable table) {
        comparison(table, "= ==", order -> order == 0);
        comparison(table, "<> !=", order -> order != 0);
        comparison(table, "<", order -> order < 0);
        comparison(table, "<=", order -> order <= 0);
        comparison(table, ">", order -> order > 0);
        comparison(table, ">=", order -> order >= 0);
        table.define("<=> equal_null", 2, arguments -> {
            List<Term> terms = comparable(Arithmetic.narrowLiterals(arguments));
            return Term.of(
                    BOOLEAN,
                    terms,
                    row -> compare(terms.get(0).evaluate(row), terms.get(1).evaluate(row)) == 0);
        });
        table.define("and", 2, ANY, terms -> connect(terms, false));
        table.define("or", 2, ANY, terms -> connect(terms, true));
        table.strict("not", BOOLEAN, Operand.of(BOOLEAN, Boolean.class), truth -> !truth);
        table.define(
                "between",
                3,
                terms -> table.call(
                        "and",
                        table.call(">=", terms.get(0), terms.get(1)),
                        table.call("<=", terms.get(0), terms.get(2))));
        table.define("in", 2, ANY, arguments -> in(comparable(arguments)));
        table.unary("isnull", term -> Term.of(BOOLEAN, List.of(term), row -> term.evaluate(row) == null));
        table.unary("isnotnull", term -> table.call("not", table.call("isnull", term)));
        table.define("case", 3, ANY, Logic::choose);
        table.define("if iff", 3, Logic::choose);
        table.define(
                "nvl2", 3, terms -> table.call("if", table.call("isnull", terms.get(0)), terms.get(2), terms.get(1)));
        table.define(
                "nullif", 2, terms -> table.call("if", table.call("=", terms), Term.literal(VOID, null), terms.get(0)));
        table.unary("nullifzero", term -> table.call("nullif", term, Term.literal(INTEGER, 0L)));
        table.unary("zeroifnull", term -> table.call("nvl", term, Term.literal(INTEGER, 0L)));
        table.define("coalesce", 1, ANY, Logic::coalesce);
        table.define("nvl ifnull", 2, Logic::coalesce);
        table.define("greatest", 2, ANY, terms -> extreme(comparable(terms), Logic::compare));
        table.define("least", 2, ANY, terms -> extreme(comparable(terms), Collections.reverseOrder(Logic::compare)));
    }

    /** Orders two values of one type. NaN is above all numbers, the zeros are equal, and strings go by code point. */
    static int compare(Object left, Object right) {
        if (left == null || right == null) {
            return Boolean.compare(left != null, right != null);
        }
        return switch (left) {
            case Long whole -> whole.compareTo((Long) right);
            case Double real -> Double.compare(real + 0.0, (Double) right + 0.0);
            case BigDecimal decimal -> decimal.compareTo((BigDecimal) right);
            case String text -> text.equals(right) ? 0 : utf8Slice(text).compareTo(utf8Slice((String) right));
            case Boolean truth -> truth.compareTo((Boolean) right);
            case LocalDate date -> date.compareTo((LocalDate) right);
            case LocalDateTime time -> time.compareTo((LocalDateTime) right);
            case Slice bytes -> bytes.compareTo((Slice) right);
            default ->
                Comparators.<Object, Object>lexicographical(Logic::compare)
                        .compare(new ArrayList<>((List<?>) left), new ArrayList<>((List<?>) right));
        };
    }

    static List<Term> comparable(List<Term> terms) {
        DeltaType type = SparkTypes.common(terms);
        if (!type.isOrdered()) {
            throw Errors.unsupported("maps and variants cannot be compared");
        }
        return Casts.castAll(terms, type);
    }

    private static void comparison(FunctionTable table, String names, IntPredicate test) {
        table.define(
                names,
                2,
                terms -> Term.strict(
                        BOOLEAN,
                        comparable(Arithmetic.narrowLiterals(terms)),
                        values -> test.test(compare(values.get(0), values.get(1)))));
    }

    private static Term connect(List<Term> arguments, boolean decisive) {
        List<Term> terms = Casts.implicitAll(arguments, BOOLEAN);
        return Term.of(BOOLEAN, terms, row -> decide(terms, term -> term.evaluate(row), decisive));
    }

    /** OR if true decides, and AND if false does. */
    static <T> Boolean decide(List<T> items, Function<? super T, Object> test, boolean decisive) {
        boolean unknown = false;
        for (T item : items) {
            Object value = test.apply(item);
            if (value instanceof Boolean truth && truth == decisive) {
                return decisive;
            }
            unknown |= value == null;
        }
        return unknown ? null : !decisive;
    }

    private static Term in(List<Term> terms) {
        List<Term> candidates = terms.subList(1, terms.size());
        return Term.of(BOOLEAN, terms, row -> {
            Object value = terms.getFirst().evaluate(row);
            return value == null ? null : decide(candidates, term -> isEqual(value, term.evaluate(row)), true);
        });
    }

    /** NULL if the other is. */
    static Boolean isEqual(Object value, Object other) {
        return other == null ? null : compare(value, other) == 0;
    }

    /** Takes conditions and results in turn, and last the result for when no condition holds. */
    private static Term choose(List<Term> parts) {
        List<Term> conditions = new ArrayList<>();
        List<Term> given = new ArrayList<>();
        for (int index = 0; index + 1 < parts.size(); index += 2) {
            conditions.add(Casts.implicit(parts.get(index), BOOLEAN));
            given.add(parts.get(index + 1));
        }
        given.add(parts.getLast());
        DeltaType type = SparkTypes.common(given);
        List<Term> results = Casts.castAll(given, type);
        return Term.of(type, parts, row -> {
            int index = 0;
            while (index < conditions.size()
                    && !Boolean.TRUE.equals(conditions.get(index).evaluate(row))) {
                index++;
            }
            return results.get(index).evaluate(row);
        });
    }

    private static Term coalesce(List<Term> arguments) {
        DeltaType type = SparkTypes.common(arguments);
        List<Term> terms = Casts.castAll(arguments, type);
        return Term.of(type, terms, row -> present(terms, row).findFirst().orElse(null));
    }

    private static Term extreme(List<Term> terms, Comparator<Object> order) {
        return Term.of(
                terms.getFirst().type(),
                terms,
                row -> present(terms, row).max(order).orElse(null));
    }

    private static Stream<Object> present(List<Term> terms, Row row) {
        return terms.stream().map(term -> term.evaluate(row)).filter(Objects::nonNull);
    }
}
