package dev.sluice.log.expression;

import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * One file holds columns of edge cases and random values, and the other what Spark gave for each expression over each
 * row. {@code TestRecordedExpressions} in the product tests asks Spark again.
 */
final class TestSeededExpressions {
    private static final ZoneId ZONE = ZoneId.of("America/Los_Angeles");

    private record SeededRow(List<List<Term>> columns, int position) implements Row {
        @Override
        public Object column(int index) {
            return columns.get(index).get(position).evaluate(this);
        }

        @Override
        public LocalDateTime now() {
            throw new AssertionError("No recorded expression reads the clock");
        }

        @Override
        public ZoneId zone() {
            return ZONE;
        }
    }

    @Test
    void agreesWithSparkOnEveryRow() throws IOException {
        List<DeltaField> fields = new ArrayList<>();
        List<List<Term>> columns = new ArrayList<>();
        for (List<String> column : read("spark-seeded-inputs.txt")) {
            List<Term> values = Splitter.on("  |  ")
                    .splitToStream(column.get(1))
                    .map(text -> new TypeChecker(new DeltaStruct(List.of())).check(Parser.parse(text), 0))
                    .toList();
            fields.add(new DeltaField(column.get(0), SparkTypes.common(values)));
            columns.add(values);
        }
        List<Row> rows = IntStream.range(0, columns.getFirst().size())
                .<Row>mapToObj(position -> new SeededRow(columns, position))
                .toList();

        List<List<String>> recorded = read("spark-seeded-results.txt");
        List<String> differences = new ArrayList<>();
        for (List<String> line : recorded) {
            String outcome;
            try {
                outcome = outcome(line.get(0), new DeltaStruct(fields), rows);
            } catch (RuntimeException e) {
                outcome = e.toString();
            }
            if (!outcome.equals(line.get(1))) {
                differences.add("%s\nSpark: %s\nhere:  %s\n".formatted(line.get(0), line.get(1), outcome));
            }
        }
        assertThat(recorded).isNotEmpty();
        assertThat(differences).isEmpty();
    }

    private static List<List<String>> read(String file) throws IOException {
        return Resources.readLines(Resources.getResource(file), UTF_8).stream()
                .map(Splitter.on("  ==>  ")::splitToList)
                .toList();
    }

    private static String outcome(String text, DeltaStruct schema, List<Row> rows) {
        String type = SparkExpression.compile("test", text, schema, term -> term)
                .type()
                .shortName();
        String sparkType =
                switch (type) {
                    case "byte" -> "tinyint";
                    case "short" -> "smallint";
                    case "integer" -> "int";
                    case "long" -> "bigint";
                    default -> type;
                };
        SparkExpression printed = SparkExpression.value("test", text, schema, STRING);
        return rows.stream().map(row -> outcome(printed, row)).collect(joining(" ", sparkType + " ", ""));
    }

    private static String outcome(SparkExpression printed, Row row) {
        try {
            return printed.evaluate(row) instanceof String text
                    ? "[" + text.replace("\n", "\\n").replace("\r", "\\r").replace("\0", "\\0") + "]"
                    : "NULL";
        } catch (TrinoException _) {
            return "error";
        }
    }
}
