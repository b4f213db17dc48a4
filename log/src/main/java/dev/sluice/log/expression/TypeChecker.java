package dev.sluice.log.expression;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableSet;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedSet;
import java.util.TreeSet;

/** Resolves names and functions, and gives each part of an expression its type. */
final class TypeChecker {
    private static final FunctionTable FUNCTIONS = new FunctionTable();
    static final ImmutableSet<String> WITHOUT_PARENTHESES = ImmutableSet.of("current_date", "current_timestamp");
    private static final ImmutableSet<String> COMPARISONS =
            ImmutableSet.of("=", "==", "<=>", "<>", "!=", "<", "<=", ">", ">=", "in", "between");

    static {
        Logic.define(FUNCTIONS);
        Arithmetic.define(FUNCTIONS);
        Patterns.define(FUNCTIONS);
        StringFunctions.define(FUNCTIONS);
        MathFunctions.define(FUNCTIONS);
        DateFunctions.define(FUNCTIONS);
        ContainerFunctions.define(FUNCTIONS);
        ArrayFunctions.define(FUNCTIONS);
        TextFunctions.define(FUNCTIONS);
        Encodings.define(FUNCTIONS);
        HashFunctions.define(FUNCTIONS);
        JsonFunctions.define(FUNCTIONS);
        TimeDistances.define(FUNCTIONS);
        DeltaRsFunctions.define(FUNCTIONS);
        Casts.define(FUNCTIONS);
    }

    private final DeltaStruct schema;
    private final SortedSet<Integer> columns = new TreeSet<>();
    private final Deque<Variable> variables = new ArrayDeque<>();
    private final List<String> unfitForGeneration = new ArrayList<>();
    private boolean unrepeatable;

    private record Variable(String name, Term value) {}

    TypeChecker(DeltaStruct schema) {
        this.schema = schema;
    }

    /** The columns that were resolved so far. */
    List<Integer> columns() {
        return List.copyOf(columns);
    }

    /** Whether anything that was checked reads the clock or chance. */
    boolean isUnrepeatable() {
        return unrepeatable;
    }

    /** The first thing that was checked and that Spark refuses in a generated column. */
    Optional<String> unfitForGeneration() {
        return unfitForGeneration.stream().findFirst();
    }

    private void noteLookup(Term container) {
        if (container.type() instanceof DeltaMap) {
            unfitForGeneration.add("a subscript of a map (element_at does the same)");
        }
    }

    private Term withoutArguments(String function) {
        Term term = FUNCTIONS.call(function);
        unrepeatable |= term.varies();
        return term;
    }

    Term check(Syntax syntax, int depth) {
        Term term = checkAny(syntax, depth);
        if (TimeDistances.isDistance(term.type())) {
            unfitForGeneration.add("the difference of two times (datediff and timestampdiff give a number)");
        }
        if (syntax instanceof Syntax.Name || syntax instanceof Syntax.Member) {
            requireNoInterval(term.type());
        }
        return term;
    }

    /** The values of interval columns do not reach an expression in one unit, so only NULL can be told from them. */
    static void requireNoInterval(DeltaType type) {
        if (type.anyMatch(part -> part instanceof DeltaPrimitive primitive && primitive.isInterval())) {
            throw Errors.unsupported("an interval column can only be tested for NULL");
        }
    }

    private Term checkAny(Syntax syntax, int depth) {
        if (depth > Parser.MAX_DEPTH) {
            throw Parser.tooDeep();
        }
        return switch (syntax) {
            case Syntax.Literal(Term value) ->
                value.constant()
                        ? new Term(value.type(), false, false, new Arithmetic.Written(value.evaluate(null)))
                        : value;
            case Syntax.Name(String name) -> variable(name).orElseGet(() -> column(name));
            case Syntax.Member member -> member(checkAny(member.base(), depth + 1), member.name());
            case Syntax.Cast cast -> {
                Term value = check(cast.value(), depth + 1).asComputed();
                yield cast.orNull() ? Casts.tryCast(value, cast.type()) : Casts.cast(value, cast.type());
            }
            case Syntax.Call call -> call(call, depth + 1).asComputed();
            case Syntax.Lambda _ -> throw Errors.unsupported("a lambda can only follow an array");
            case Syntax.Interval _ ->
                throw Errors.unsupported(
                        "an interval can only be added to a date or timestamp, or compared with the difference of two");
        };
    }

    private Term call(Syntax.Call call, int depth) {
        List<Syntax> arguments = call.arguments();
        if (!GenerationFunctions.allows(call.function())) {
            unfitForGeneration.add(call.function());
        }
        if (arguments.stream().anyMatch(Syntax.Interval.class::isInstance)) {
            unfitForGeneration.add("an interval (date_add and timestampadd take a number)");
        }
        boolean adds = call.function().equals("+");
        if ((adds || call.function().equals("-")) && arguments.getLast() instanceof Syntax.Interval interval) {
            return TimeDistances.shift(check(arguments.getFirst(), depth), interval, adds ? 1 : -1);
        }
        if (adds && arguments.getFirst() instanceof Syntax.Interval interval) {
            return TimeDistances.shift(check(arguments.getLast(), depth), interval, 1);
        }
        if (call.function().equals("uuid") && !schema.fields().isEmpty()) {
            throw Errors.unsupported("uuid can only be used in a default");
        }
        if (arguments.isEmpty()) {
            return withoutArguments(call.function());
        }
        if (arguments.size() == 2 && arguments.getLast() instanceof Syntax.Lambda(String name, Syntax body)) {
            Term array = check(arguments.getFirst(), depth);
            int level = variables.size();
            variables.push(new Variable(name, Lambdas.variable(array, level)));
            Term result = Lambdas.call(call.function(), array, level, check(body, depth));
            variables.pop();
            return result;
        }
        List<Term> terms = new ArrayList<>();
        for (Syntax argument : arguments) {
            if (argument instanceof Syntax.Interval interval && COMPARISONS.contains(call.function())) {
                terms.add(TimeDistances.literal(interval));
            } else {
                terms.add(call.function().equals("isnull") ? checkAny(argument, depth) : check(argument, depth));
            }
        }
        if (call.function().equals("[]")) {
            if (terms.getFirst().type() instanceof DeltaStruct) {
                return member(terms.getFirst(), Patterns.text(terms.getLast(), "a field's name"));
            }
            noteLookup(terms.getFirst());
        }
        return FUNCTIONS.call(
                call.function(), COMPARISONS.contains(call.function()) ? padded(arguments, terms) : terms);
    }

    /** Char columns are compared with each other and with constants as if all were equally long. */
    private List<Term> padded(List<Syntax> arguments, List<Term> terms) {
        int width = 0;
        boolean anyChar = false;
        for (int index = 0; index < terms.size(); index++) {
            Term term = terms.get(index);
            OptionalInt declared =
                    field(arguments.get(index)).map(LengthLimits::charLength).orElseGet(OptionalInt::empty);
            if (declared.isPresent()) {
                anyChar = true;
                width = Math.max(width, declared.getAsInt());
            } else if (!term.constant() || term.type() != DeltaPrimitive.STRING) {
                return terms;
            } else if (term.evaluate(null) instanceof String text) {
                width = Math.max(width, text.length());
            }
        }
        int length = width;
        return anyChar
                ? terms.stream()
                        .map(term -> term.map(term.type(), value -> LengthLimits.pad((String) value, length)))
                        .toList()
                : terms;
    }

    private Optional<DeltaField> field(Syntax syntax) {
        return syntax instanceof Syntax.Name(String name) && variable(name).isEmpty()
                ? schema.field(name)
                : Optional.empty();
    }

    private Optional<Term> variable(String name) {
        return variables.stream()
                .filter(variable -> variable.name().equalsIgnoreCase(name))
                .findFirst()
                .map(Variable::value);
    }

    private Term column(String name) {
        Optional<DeltaField> field = schema.field(name);
        if (field.isEmpty()) {
            if (WITHOUT_PARENTHESES.contains(name.toLowerCase(ENGLISH))) {
                return withoutArguments(name.toLowerCase(ENGLISH));
            }
            throw Errors.unsupported("there is no column " + name + schema.offerNearest(name));
        }
        int index = schema.fields().indexOf(field.get());
        columns.add(index);
        return Term.varying(field.get().type(), row -> row.column(index));
    }

    private Term member(Term base, String name) {
        noteLookup(base);
        if (base.type() instanceof DeltaMap) {
            return FUNCTIONS.call("[]", base, Term.literal(DeltaPrimitive.STRING, name));
        }
        if (!(base.type() instanceof DeltaStruct struct)) {
            throw Errors.unsupported("the field %s of %s cannot be read"
                    .formatted(name, base.type().shortName()));
        }
        DeltaField field = struct.field(name)
                .orElseThrow(() -> Errors.unsupported("there is no field " + name + struct.offerNearest(name)));
        int index = struct.fields().indexOf(field);
        return base.map(field.type(), value -> ((List<?>) value).get(index));
    }
}
