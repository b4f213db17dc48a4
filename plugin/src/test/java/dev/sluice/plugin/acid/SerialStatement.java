package dev.sluice.plugin.acid;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A statement on the table {@code t}, and what it does to a list of rows.
 *
 * @param reads the rows that can matter to it
 * @param effect changes the rows, and gives the number that the client sees
 */
record SerialStatement(Kind kind, String sql, Predicate<Row> reads, ToLongFunction<List<Row>> effect) {
    static final int IDS = 40;
    static final int PARTITIONS = 2;

    enum Kind {
        APPEND,
        OVERWRITE,
        CHANGE,
        QUERY
    }

    record Row(int id, int v, int p) {
        String sql() {
            return "(%s, %s, %s)".formatted(id, v, p);
        }
    }

    private record Condition(String sql, Predicate<Row> holds) {}

    /** @param mark a value for new rows that no other row will ever have */
    static SerialStatement random(Random random, int mark, boolean partitioned) {
        Condition condition = condition(random);
        int id = random.nextInt(IDS);
        Row row = new Row(id, mark, id % PARTITIONS);
        int choice = random.nextInt(partitioned ? 25 : 24);
        return switch (choice / 2) {
            case 0, 1, 2 -> update("v = v + 1", condition, old -> new Row(old.id(), old.v() + 1, old.p()));
            case 3 ->
                update(
                        "id = %s, p = %s, v = v + 1".formatted(id, row.p()),
                        condition,
                        old -> new Row(id, old.v() + 1, row.p()));
            case 4, 5 ->
                new SerialStatement(
                        Kind.CHANGE,
                        "DELETE FROM t WHERE " + condition.sql(),
                        condition.holds(),
                        rows -> remove(rows, condition.holds()));
            case 6, 7, 8 -> append(List.of(row, row, new Row(random.nextInt(IDS), mark, random.nextInt(PARTITIONS))));
            case 9 -> upsert(List.of(id, (id + 7) % IDS), mark);
            case 10 -> sum(Kind.QUERY, range(random), row);
            case 11 -> sum(Kind.CHANGE, range(random), row);
            default -> overwrite(row);
        };
    }

    private static Condition condition(Random random) {
        int id = random.nextInt(IDS);
        return switch (random.nextInt(6)) {
            case 0 -> range(random);
            case 1 -> new Condition("id % 17 = " + id % 17, row -> row.id() % 17 == id % 17);
            case 2 ->
                new Condition(
                        "id = %s OR (p = 1 AND id + p = %1$s)".formatted(id),
                        row -> row.id() == id || (row.p() == 1 && row.id() + 1 == id));
            default -> new Condition("id = " + id, row -> row.id() == id);
        };
    }

    private static Condition range(Random random) {
        int low = random.nextInt(IDS);
        return new Condition(
                "id BETWEEN %s AND %s".formatted(low, low + 2), row -> row.id() >= low && row.id() <= low + 2);
    }

    static SerialStatement append(List<Row> added) {
        return new SerialStatement(
                Kind.APPEND,
                "INSERT INTO t VALUES " + added.stream().map(Row::sql).collect(joining(", ")),
                _ -> false,
                rows -> {
                    rows.addAll(added);
                    return added.size();
                });
    }

    private static SerialStatement overwrite(Row first) {
        SerialStatement append = append(IntStream.range(0, IDS)
                .filter(id -> id % PARTITIONS == first.p())
                .mapToObj(id -> new Row(id, first.v(), first.p()))
                .toList());
        Predicate<Row> replaced = row -> row.p() == first.p();
        return new SerialStatement(Kind.OVERWRITE, append.sql(), replaced, rows -> {
            rows.removeIf(replaced);
            return append.effect().applyAsLong(rows);
        });
    }

    private static SerialStatement update(String assignments, Condition condition, UnaryOperator<Row> change) {
        return new SerialStatement(
                Kind.CHANGE,
                "UPDATE t SET %s WHERE %s".formatted(assignments, condition.sql()),
                condition.holds(),
                rows -> replace(rows, condition.holds(), change));
    }

    private static SerialStatement upsert(List<Integer> ids, int mark) {
        Predicate<Row> matched = row -> ids.contains(row.id());
        String sql = """
                MERGE INTO t USING (VALUES %s, %s) s (k) ON id = k
                WHEN MATCHED THEN UPDATE SET v = v + 1 WHEN NOT MATCHED THEN INSERT VALUES (k, %s, 0)""".formatted(ids.getFirst(), ids.getLast(), mark);
        return new SerialStatement(Kind.CHANGE, sql, matched, rows -> {
            List<Row> inserted = ids.stream()
                    .filter(id -> rows.stream().noneMatch(row -> row.id() == id))
                    .map(id -> new Row(id, mark, 0))
                    .toList();
            long updated = replace(rows, matched, old -> new Row(old.id(), old.v() + 1, old.p()));
            rows.addAll(inserted);
            return updated + inserted.size();
        });
    }

    /** A query gives the sum to the client, and a change puts a digest of it into a new row. */
    private static SerialStatement sum(Kind kind, Condition range, Row into) {
        String sum = "SELECT coalesce(sum(v + 1), 0) FROM t WHERE " + range.sql();
        ToLongFunction<List<Row>> total = rows -> rows.stream()
                .filter(range.holds())
                .mapToLong(row -> row.v() + 1)
                .sum();
        if (kind == Kind.QUERY) {
            return new SerialStatement(kind, sum, range.holds(), total);
        }
        String insert = "INSERT INTO t SELECT %s, CAST(%s + (%s) %% 97 AS integer), %s"
                .formatted(into.id(), into.v(), sum, into.p());
        return new SerialStatement(kind, insert, range.holds(), rows -> {
            rows.add(new Row(into.id(), into.v() + (int) (total.applyAsLong(rows) % 97), into.p()));
            return 1;
        });
    }

    private static long replace(List<Row> rows, Predicate<Row> chosen, UnaryOperator<Row> change) {
        long count = rows.stream().filter(chosen).count();
        rows.replaceAll(row -> chosen.test(row) ? change.apply(row) : row);
        return count;
    }

    private static long remove(List<Row> rows, Predicate<Row> chosen) {
        long count = rows.stream().filter(chosen).count();
        rows.removeIf(chosen);
        return count;
    }
}
