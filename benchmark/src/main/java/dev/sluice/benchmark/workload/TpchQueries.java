package dev.sluice.benchmark.workload;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.sluice.benchmark.measure.Query;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The queries that come with the generator. */
final class TpchQueries {
    static final int COUNT = 22;

    private static final Pattern VIEW_THEN_QUERY = Pattern.compile("CREATE OR REPLACE VIEW revenue AS([^;]+);([^;]+);");
    private static final String REVENUE = "sum(l_extendedprice * (1 - l_discount))";

    private TpchQueries() {}

    static Query query(int number) throws IOException {
        String text = Resources.toString(Resources.getResource(TpchTable.class, "queries/q" + number + ".sql"), UTF_8);
        return new Query(number == 15 ? withoutView(text) : text, Query.ANY_ROWS);
    }

    /**
     * The query compares two evaluations of one sum of doubles, and would find no row whenever their terms came in
     * different orders. The true sum has four decimal places, so rounding restores it.
     */
    private static String withoutView(String text) {
        Matcher parts = VIEW_THEN_QUERY.matcher(text);
        checkState(parts.find() && parts.group(1).contains(REVENUE), "Query 15 has changed: %s", text);
        return "WITH revenue AS (%s)%s"
                .formatted(parts.group(1).replace(REVENUE, "round(" + REVENUE + ", 4)"), parts.group(2));
    }
}
