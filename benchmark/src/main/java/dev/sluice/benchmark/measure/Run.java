package dev.sluice.benchmark.measure;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;

/** One execution of a query, timed by the client from its submission to its last row. */
public record Run(String client, List<List<Object>> rows, double seconds, long rowsRead) {
    /** A sum of doubles depends on the order of its terms. */
    private static final MathContext COMPARED_DIGITS = new MathContext(9);

    /** Rows may come in any order. */
    public void checkSameAnswer(Run other, String sql) {
        if (!comparableRows().equals(other.comparableRows())) {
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

    private Multiset<List<Object>> comparableRows() {
        return HashMultiset.create(
                Lists.transform(rows, row -> row.stream().map(Run::rounded).toList()));
    }

    private static Object rounded(Object value) {
        return value instanceof Double number && Double.isFinite(number)
                ? BigDecimal.valueOf(number).round(COMPARED_DIGITS).stripTrailingZeros()
                : value;
    }

    private String describe() {
        return "%s: %d rows, starting with %s"
                .formatted(client, rows.size(), rows.stream().limit(10).toList());
    }
}
