package dev.sluice.benchmark.measure;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import java.util.List;
import java.util.stream.IntStream;

/** One execution of a query, timed by the client from its submission to its last row. */
public record Run(String client, List<List<Object>> rows, double seconds, long rowsRead) {
    /** A sum of doubles depends on the order of its terms. */
    private static final double TOLERANCE = 1e-9;

    public Run withoutRows() {
        return new Run(client, List.of(), seconds, rowsRead);
    }

    /** Rows may come in any order. */
    public void checkSameAnswer(Run other, String sql) {
        if (!hasSameAnswer(other)) {
            throw new WrongAnswerException(
                    "The answers differ for %s%n  %s%n  %s".formatted(sql, describe(), other.describe()));
        }
    }

    /** Engines that agree on finding nothing would prove nothing. */
    void checkRowCount(int expected, String sql) {
        if (rows.size() != expected) {
            throw new WrongAnswerException("Expected %d rows for %s%n  %s".formatted(expected, sql, describe()));
        }
    }

    public boolean hasSameAnswer(Run other) {
        ListMultimap<List<Object>, List<Object>> unmatched = ArrayListMultimap.create();
        rows.forEach(row -> unmatched.put(exactPart(row), row));
        for (List<Object> row : other.rows) {
            List<List<Object>> candidates = unmatched.get(exactPart(row));
            int match = Iterables.indexOf(candidates, candidate -> doublesAgree(candidate, row));
            if (match < 0) {
                return false;
            }
            candidates.remove(match);
        }
        return unmatched.isEmpty();
    }

    private static List<Object> exactPart(List<Object> row) {
        return row.stream()
                .map(value -> isApproximate(value) ? Double.class : value)
                .toList();
    }

    private static boolean doublesAgree(List<Object> left, List<Object> right) {
        return IntStream.range(0, left.size())
                .filter(column -> isApproximate(left.get(column)))
                .allMatch(column -> agree((Double) left.get(column), (Double) right.get(column)));
    }

    private static boolean agree(double left, double right) {
        return Math.abs(left - right) <= TOLERANCE * Math.max(Math.abs(left), Math.abs(right));
    }

    private static boolean isApproximate(Object value) {
        return value instanceof Double number && Double.isFinite(number);
    }

    private String describe() {
        return "%s: %d rows, starting with %s"
                .formatted(client, rows.size(), rows.stream().limit(10).toList());
    }
}
