package dev.sluice.plugin.acid;

import static io.trino.spi.type.BigintType.BIGINT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import io.trino.spi.type.IntegerType;
import io.trino.testing.MaterializedResult;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What one version of a table should hold. */
record ModelTable(Shape shape, List<Row> rows) {
    /**
     * The columns are id, the value, p and perhaps x.
     *
     * @param generation tells apart two columns of one name, and a table from its replacement
     */
    record Shape(String value, boolean wide, boolean hasExtra, boolean partitioned, int generation) {
        List<String> columns() {
            return hasExtra ? List.of("id", value, "p", "x") : List.of("id", value, "p");
        }
    }

    record Row(long id, long v, long p, @Nullable Long x) {
        static Row of(List<Object> fields) {
            List<Long> numbers = fields.stream()
                    .map(field -> field == null ? null : (Long) ((Number) field).longValue())
                    .toList();
            return new Row(numbers.get(0), numbers.get(1), numbers.get(2), numbers.size() > 3 ? numbers.get(3) : null);
        }

        String sql() {
            return "(%s, %s, %s)".formatted(id, v, p);
        }
    }

    ModelTable plus(List<Row> added) {
        return new ModelTable(
                shape, Stream.concat(rows.stream(), added.stream()).toList());
    }

    /** @param change gives null for a row to delete */
    ModelTable map(UnaryOperator<Row> change) {
        return new ModelTable(
                shape, rows.stream().map(change).filter(Objects::nonNull).toList());
    }

    ModelTable withShape(Shape newShape) {
        return new ModelTable(newShape, rows);
    }

    void assertIn(Lake lake, String relation, String description) {
        MaterializedResult result = lake.run("SELECT * FROM " + relation);
        assertThat(result.getColumnNames()).as(description).isEqualTo(shape.columns());
        assertThat(result.getTypes().get(1)).as(description).isEqualTo(shape.wide() ? BIGINT : IntegerType.INTEGER);
        assertThat(result.getMaterializedRows())
                .as(description)
                .map(row -> Row.of(row.getFields()))
                .containsExactlyInAnyOrderElementsOf(rows);
    }
}
