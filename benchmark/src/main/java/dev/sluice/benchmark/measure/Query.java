package dev.sluice.benchmark.measure;

/** A query, and the number of rows that its answer must have. */
public record Query(String sql, int rowCount) {
    /** For a query whose answer is known only from the other engine. */
    public static final int ANY_ROWS = -1;
}
