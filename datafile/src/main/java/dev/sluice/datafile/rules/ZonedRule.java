package dev.sluice.datafile.rules;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.sluice.datafile.rules.FileValues.Span;
import dev.sluice.log.expression.References;
import dev.sluice.log.expression.Row;
import dev.sluice.log.expression.SparkExpression;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.FieldName;
import dev.sluice.log.schema.TableSchema;
import io.trino.spi.TrinoException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A generated column or a condition that depends on the time zone, tried on the rows that a file's statistics give away. */
final class ZonedRule {
    private final TableSchema schema;
    private final SparkExpression expression;
    private final List<ColumnRef> inputs;
    private final Optional<ColumnRef> generated;

    /** @param generated empty for a condition */
    private ZonedRule(TableSchema schema, String text, SparkExpression expression, Optional<ColumnRef> generated) {
        this.schema = schema;
        this.expression = expression;
        this.generated = generated;
        this.inputs = Stream.concat(schema.leafColumns().stream(), schema.partitionRefs().stream())
                .filter(leaf -> References.touches(
                        text,
                        schema.struct(),
                        leaf.path().stream().map(FieldName::name).toList()))
                .toList();
    }

    static List<ZonedRule> of(TableSchema schema, RowRules declared) {
        List<ZonedRule> rules = new ArrayList<>();
        for (DeltaField column : schema.struct().fields()) {
            declared.generation(column, schema.struct())
                    .filter(SparkExpression::usesZone)
                    .ifPresent(expression -> rules.add(new ZonedRule(
                            schema,
                            declared.generated().get(column.name()),
                            expression,
                            Optional.of(schema.ref(column)))));
        }
        for (RowRules.Condition condition : declared.conditions()) {
            SparkExpression expression = condition.compile(schema.struct());
            if (expression.usesZone()) {
                rules.add(new ZonedRule(schema, condition.expression(), expression, Optional.empty()));
            }
        }
        return rules;
    }

    String description() {
        return expression.description();
    }

    /** The inputs, and the generated column. */
    Stream<ColumnRef> columns() {
        return Stream.concat(inputs.stream(), generated.stream());
    }

    /** Whether writers in different zones store different values, which is not so for the text of a date. */
    boolean generatesWithInstants() {
        return generated.isPresent() && columns().anyMatch(column -> column.type() == DeltaPrimitive.TIMESTAMP);
    }

    /** False only if the file has a row that breaks the rule in this zone. */
    boolean mayHold(FileValues file, ZoneId zone) {
        List<Span> spans =
                inputs.stream().flatMap(input -> file.of(input, zone).stream()).toList();
        // Bounds do not say which values of two columns share a row.
        int[] varied = IntStream.range(0, spans.size())
                .filter(index -> !spans.get(index).isSingle())
                .toArray();
        Optional<Span> allowed =
                generated.isPresent() ? file.of(generated.get(), zone) : Optional.of(new Span(true, true, true, true));
        if (spans.size() < inputs.size() || spans.isEmpty() || varied.length > 1 || allowed.isEmpty()) {
            return true;
        }
        int index = varied.length == 0 ? 0 : varied[0];
        List<Span> row = new ArrayList<>(spans);
        for (Span occupied : spans.get(index).occupied()) {
            row.set(index, occupied);
            if (result(row, zone)
                    .filter(value -> !isWithin(value, allowed.get()))
                    .isPresent()) {
                return false;
            }
        }
        return true;
    }

    /** Empty if it is not the same at both ends of the spans. */
    private Optional<Object> result(List<Span> spans, ZoneId zone) {
        try {
            Object low = expression.evaluate(row(spans, Span::low, zone));
            Object high = expression.evaluate(row(spans, Span::high, zone));
            return Optional.ofNullable(low).filter(_ -> SparkExpression.same(low, high));
        } catch (TrinoException _) {
            // Its writer did not run in ANSI mode, or it reads the clock.
            return Optional.empty();
        }
    }

    private static boolean isWithin(Object value, Span span) {
        return SparkExpression.compare(span.low(), value) <= 0 && SparkExpression.compare(value, span.high()) <= 0;
    }

    private Row row(List<Span> spans, Function<Span, Object> end, ZoneId zone) {
        return new Row() {
            @Override
            public Object column(int index) {
                DeltaField column = schema.struct().fields().get(index);
                return value(schema.ref(column));
            }

            private Object value(ColumnRef column) {
                if (column.type() instanceof DeltaStruct struct) {
                    return IntStream.range(0, struct.fields().size())
                            .mapToObj(index -> value(column.field(index, schema.mappingMode())))
                            .toList();
                }
                int input = inputs.indexOf(column);
                return input < 0 ? null : end.apply(spans.get(input));
            }

            @Override
            public LocalDateTime now() {
                throw new TrinoException(NOT_SUPPORTED, "The time of the write is not known");
            }

            @Override
            public ZoneId zone() {
                return zone;
            }
        };
    }
}
