package dev.sluice.plugin.acid;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import dev.sluice.plugin.acid.ModelTable.Row;
import dev.sluice.plugin.acid.ModelTable.Shape;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Random writes and definition changes of the table {@code t}, each with what it does to the model. */
final class ModelStatements {
    private static final int IDS = 30;
    private static final int PARTITIONS = 3;

    private final Random random;
    private final String properties;
    private final boolean mapped;
    private int generations;

    record Step(String sql, UnaryOperator<ModelTable> effect) {
        static Step keepingRows(String sql) {
            return new Step(sql, UnaryOperator.identity());
        }
    }

    private record Condition(String sql, Predicate<Row> test) {}

    /** @param properties those of the table, but for its partitioning */
    ModelStatements(Random random, String properties, boolean mapped) {
        this.random = random;
        this.properties = properties;
        this.mapped = mapped;
    }

    Step write(ModelTable table) {
        if (table.rows().size() < 5) {
            return insert(table);
        }
        return switch (random.nextInt(16)) {
            case 0, 1, 2, 3 -> insert(table);
            case 4, 5, 6, 7 -> update(table.shape());
            case 8, 9, 10, 11 -> delete(table.shape());
            case 12, 13, 14 -> merge(table.shape());
            default -> new Step("TRUNCATE TABLE t", before -> before.map(_ -> null));
        };
    }

    List<Row> randomRows() {
        List<Integer> ids = new ArrayList<>(IntStream.range(0, IDS).boxed().toList());
        Collections.shuffle(ids, random);
        return ids.subList(0, 2 + random.nextInt(8)).stream()
                .map(id -> new Row(id, random.nextInt(10), random.nextInt(PARTITIONS), null))
                .toList();
    }

    Step insert(ModelTable table) {
        List<Row> added = randomRows();
        return new Step(
                "INSERT INTO t (id, %s, p) VALUES %s".formatted(table.shape().value(), values(added)),
                before -> before.plus(added));
    }

    private Step update(Shape shape) {
        Condition condition = condition(shape);
        int shift = random.nextInt(2);
        long increase = shape.wide() ? 1L << 32 : 1;
        return new Step(
                "UPDATE t SET %1$s = %1$s + %2$s%3$s%4$s WHERE %5$s"
                        .formatted(
                                shape.value(),
                                increase,
                                shift == 0 ? "" : ", p = (p + 1) % " + PARTITIONS,
                                shape.hasExtra() ? ", x = id" : "",
                                condition.sql()),
                before -> before.map(row -> condition.test().test(row)
                        ? new Row(
                                row.id(),
                                row.v() + increase,
                                (row.p() + shift) % PARTITIONS,
                                shape.hasExtra() ? row.id() : null)
                        : row));
    }

    Step delete(Shape shape) {
        Condition condition = condition(shape);
        return new Step(
                "DELETE FROM t WHERE " + condition.sql(),
                before -> before.map(row -> condition.test().test(row) ? null : row));
    }

    private Step merge(Shape shape) {
        List<Row> source = randomRows();
        Map<Long, Row> byId = Maps.uniqueIndex(source, Row::id);
        return new Step(
                """
                MERGE INTO t USING (VALUES %1$s) s (id, v, p) ON t.id = s.id
                WHEN MATCHED AND s.v < 3 THEN DELETE
                WHEN MATCHED THEN UPDATE SET %2$s = t.%2$s + s.v, p = s.p
                WHEN NOT MATCHED THEN INSERT (id, %2$s, p) VALUES (s.id, s.v, s.p)""".formatted(values(source), shape.value()),
                before -> before.map(row -> merged(row, byId.get(row.id())))
                        .plus(source.stream()
                                .filter(row -> before.rows().stream().noneMatch(old -> old.id() == row.id()))
                                .toList()));
    }

    private static @Nullable Row merged(Row old, @Nullable Row source) {
        if (source == null) {
            return old;
        }
        return source.v() < 3 ? null : new Row(old.id(), old.v() + source.v(), source.p(), old.x());
    }

    /** One of the column changes that the table allows. */
    Step alter(Shape shape) {
        int generation = ++generations;
        List<Step> possible = new ArrayList<>();
        if (!shape.hasExtra()) {
            return reshape(
                    "ADD COLUMN x bigint",
                    new Shape(shape.value(), shape.wide(), true, shape.partitioned(), generation));
        }
        if (!shape.wide()) {
            possible.add(reshape(
                    "ALTER COLUMN %s SET DATA TYPE bigint".formatted(shape.value()),
                    new Shape(shape.value(), true, true, shape.partitioned(), generation)));
        }
        if (mapped) {
            String name = "v" + generation;
            possible.add(reshape(
                    "RENAME COLUMN %s TO %s".formatted(shape.value(), name),
                    new Shape(name, shape.wide(), true, shape.partitioned(), generation)));
            possible.add(new Step(
                    "ALTER TABLE t DROP COLUMN x",
                    before -> before.map(row -> new Row(row.id(), row.v(), row.p(), null))
                            .withShape(
                                    new Shape(shape.value(), shape.wide(), false, shape.partitioned(), generation))));
        }
        return possible.isEmpty()
                ? Step.keepingRows("COMMENT ON COLUMN t.x IS 'at %s'".formatted(generation))
                : possible.get(random.nextInt(possible.size()));
    }

    private static Step reshape(String clause, Shape shape) {
        return new Step("ALTER TABLE t " + clause, before -> before.withShape(shape));
    }

    /** From the table's own rows, with the other partitioning. */
    Step replace(Shape old) {
        Shape shape = new Shape("v", false, false, !old.partitioned(), ++generations);
        return new Step(
                "CREATE OR REPLACE TABLE t %s AS SELECT id, CAST(%s %% 10 AS integer) v, p FROM t WHERE id %% 4 > 0"
                        .formatted(with(shape), old.value()),
                before -> before.map(row -> row.id() % 4 > 0 ? new Row(row.id(), row.v() % 10, row.p(), null) : null)
                        .withShape(shape));
    }

    String with(Shape shape) {
        return "WITH (partitioned_by = ARRAY[%s], %s)".formatted(shape.partitioned() ? "'p'" : "", properties);
    }

    private Condition condition(Shape shape) {
        int id = random.nextInt(IDS);
        int partition = random.nextInt(PARTITIONS);
        return switch (random.nextInt(5)) {
            case 0 -> new Condition("p = " + partition, row -> row.p() == partition);
            case 1 -> new Condition("id < " + id, row -> row.id() < id);
            case 2 -> new Condition("id %% 3 = %s".formatted(partition), row -> row.id() % 3 == partition);
            case 3 ->
                new Condition(
                        "p <> %s AND %s > 4".formatted(partition, shape.value()),
                        row -> row.p() != partition && row.v() > 4);
            default ->
                new Condition(
                        "id = %s OR %s = %s".formatted(id, shape.value(), partition),
                        row -> row.id() == id || row.v() == partition);
        };
    }

    private static String values(List<Row> rows) {
        return rows.stream().map(Row::sql).collect(joining(", "));
    }
}
