package dev.sluice.plugin.read;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Predicates, and queries of one column of text each, over a table that has every {@link AwkwardType} as data and as a partition column. */
final class RandomQueries {
    private static final List<String> COMPARISONS = List.of(
            "= %s",
            "= %s",
            "<> %s",
            "< %s",
            "<= %s",
            "> %s",
            ">= %s",
            "IS DISTINCT FROM %s",
            "IS NOT DISTINCT FROM %s",
            "IN (%s, %s)",
            "NOT IN (%s, %s)",
            "BETWEEN %s AND %s",
            "NOT BETWEEN %s AND %s",
            "IS NULL",
            "IS NOT NULL");

    /** Unless a filter is pushed down, Trino's IN compares reals by their bits: NaN matches, and the other zero does not. */
    private static final Pattern MISJUDGED_LIST =
            Pattern.compile("IN \\((CAST\\('[^']*' AS real\\), )?CAST\\('(NaN|-?0\\.0)' AS real");

    private final Random random;
    private final String table;
    private final List<Subject> data = new ArrayList<>();
    private final List<Subject> partitions = new ArrayList<>();
    private final List<Subject> all;

    record Subject(String name, AwkwardType type) {}

    RandomQueries(Random random, String table, AwkwardType nested) {
        this.random = random;
        this.table = table;
        for (AwkwardType type : AwkwardType.ALL) {
            data.add(new Subject("d_" + type.name(), type));
            partitions.add(new Subject("p_" + type.name(), type));
        }
        data.add(new Subject("s.x", nested));
        all = ImmutableList.copyOf(Iterables.concat(data, partitions));
    }

    /** A plain test of each column, a lookup such as indexes are for in each data column, and some nested tests. */
    Stream<String> predicates(int nested) {
        return Streams.concat(
                        all.stream().map(this::test),
                        data.stream()
                                .map(subject -> subject.name() + " "
                                        + pick(List.of("= %s", "IN (%s, %s)"))
                                                .formatted(middling(subject.type()), literal(subject.type()))),
                        IntStream.range(0, nested).mapToObj(index -> predicate(1 + index % 2)))
                .filter(MISJUDGED_LIST.asPredicate().negate());
    }

    Stream<String> joins(int count) {
        return Stream.generate(() -> pick(all).name())
                .limit(count)
                .map(column -> "SELECT CAST(id AS varchar) FROM %s WHERE %s IN (SELECT %s FROM %s WHERE id %% 17 = 1)"
                        .formatted(table, column, column, table));
    }

    /** One or two aggregates at a time, since one that the log cannot answer declines them all. */
    Stream<String> aggregations() {
        return all.stream().map(subject -> {
            List<String> outputs = new ArrayList<>();
            for (String function :
                    pick(List.of(List.of("min"), List.of("max"), List.of("min", "max"), List.of("count", "max")))) {
                // Either zero may be the least.
                outputs.add("%s(%s)%s"
                        .formatted(function, subject.name(), subject.type().isFloatingPoint() ? " + 0" : ""));
            }
            outputs.add("count(*)");
            String key = random.nextInt(3) == 0
                    ? pick(partitions.stream()
                                    .filter(column -> !column.type().isFloatingPoint())
                                    .toList())
                            .name()
                    : "";
            return "SELECT %s FROM %s %s %s"
                    .formatted(
                            Stream.concat(outputs.stream(), Stream.of(key).filter(name -> !name.isEmpty()))
                                    .map("coalesce(CAST(%s AS varchar), 'NULL')"::formatted)
                                    .collect(joining(" || ' ' || ")),
                            table,
                            someFilter(),
                            key.isEmpty() ? "" : "GROUP BY " + key);
        });
    }

    Stream<String> topRows(int count) {
        return Stream.generate(() -> pick(all))
                .limit(count)
                .map(subject ->
                        "SELECT CAST(id AS varchar) FROM (SELECT id FROM %s %s ORDER BY %s %s NULLS %s, id DESC LIMIT %s)"
                                .formatted(
                                        table,
                                        someFilter(),
                                        subject.name(),
                                        pick(List.of("ASC", "DESC")),
                                        pick(List.of("FIRST", "LAST", "LAST")),
                                        pick(List.of(1, 2, 5, 12, 30))));
    }

    Stream<String> limits(int count) {
        return Stream.generate(() -> "SELECT CAST(count(DISTINCT id) AS varchar) FROM (SELECT id FROM %s %s LIMIT %s)"
                        .formatted(table, someFilter(), pick(List.of(2, 7, 25))))
                .limit(count);
    }

    private String someFilter() {
        return switch (random.nextInt(6)) {
            case 0, 1 -> "WHERE " + test(pick(partitions));
            case 2 -> "WHERE id >= " + random.nextInt(20) * 10;
            default -> "";
        };
    }

    private String predicate(int depth) {
        return depth == 0
                ? test(pick(all))
                : pick(List.of("(%s AND %s)", "(%s OR %s)", "(%s OR %s)", "NOT (%s OR %s)"))
                        .formatted(predicate(depth - 1), predicate(depth - 1));
    }

    private String test(Subject subject) {
        AwkwardType type = subject.type();
        if (type.type().equals("varchar") && random.nextInt(4) == 0) {
            return "%s LIKE '%s%%'".formatted(subject.name(), pick(type.values()));
        }
        if (!type.functions().isEmpty() && random.nextInt(3) == 0) {
            String function = pick(List.copyOf(type.functions().keySet()));
            List<String> constants = type.functions().get(function);
            return function.formatted(subject.name()) + " "
                    + pick(COMPARISONS).formatted(pick(constants), pick(constants));
        }
        return subject.name() + " " + pick(COMPARISONS).formatted(literal(type), literal(type));
    }

    private String literal(AwkwardType type) {
        return "CAST('%s' AS %s)".formatted(pick(type.values()), type.type());
    }

    /** A value that lies within the bounds of files that do not hold it. */
    private static String middling(AwkwardType type) {
        return "CAST('%s' AS %s)".formatted(type.values().get(type.values().size() / 2), type.type());
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
