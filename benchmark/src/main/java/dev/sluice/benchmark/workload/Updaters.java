package dev.sluice.benchmark.workload;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import com.google.common.util.concurrent.Futures;
import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Query;
import dev.sluice.benchmark.measure.WrongAnswerException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Clients that update different rows of one file side by side. Each repeats a statement that has lost a race. */
final class Updaters {

    private static final int ROWS = 10_000;
    /** The built-in connector has no error code for a conflict. */
    private static final String PEER_CONFLICT = "Failed to write Delta Lake transaction log entry";

    private final BucketCatalog catalog;
    private final AtomicInteger nextId = new AtomicInteger();
    private final AtomicInteger commits = new AtomicInteger();
    private final AtomicInteger conflicts = new AtomicInteger();

    record Outcome(int commits, int conflicts, double seconds) {
        double commitsPerSecond() {
            return commits / seconds;
        }
    }

    private Updaters(BucketCatalog catalog) {
        this.catalog = catalog;
    }

    static String createTable(BucketCatalog catalog, boolean vectors) throws SQLException {
        String table = catalog.newName();
        catalog.client()
                .execute(
                        "CREATE TABLE %s %s AS SELECT id, BIGINT '0' AS updates FROM UNNEST(sequence(1, %d)) AS ids (id)"
                                .formatted(
                                        table,
                                        catalog.withLocation(table, "deletion_vectors_enabled = " + vectors),
                                        ROWS));
        return table;
    }

    /** Runs a client for each of the tables, which may repeat. None starts a statement after the span. */
    static Outcome run(BucketCatalog catalog, List<String> tables, Duration span) throws SQLException {
        return new Updaters(catalog).run(tables, span);
    }

    private Outcome run(List<String> tables, Duration span) throws SQLException {
        long start = System.nanoTime();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            tables.stream()
                    .map(table -> threads.submit(() -> update(table, start + span.toNanos())))
                    .toList()
                    .forEach(Futures::getUnchecked);
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        long updated = 0;
        for (String table : tables.stream().distinct().toList()) {
            List<Object> counts = catalog.client()
                    .query(new Query("SELECT count(updates + 1), sum(updates) FROM " + table, 1))
                    .rows()
                    .getFirst();
            if ((long) counts.getFirst() != ROWS) {
                throw new WrongAnswerException("%s has %s rows of %d".formatted(table, counts.getFirst(), ROWS));
            }
            updated += (long) counts.getLast();
        }
        if (updated != commits.get()) {
            throw new WrongAnswerException(
                    "%s acknowledged %d updates, and holds %d".formatted(catalog.name(), commits.get(), updated));
        }
        return new Outcome(commits.get(), conflicts.get(), seconds);
    }

    private String update(String table, long endNanos) throws SQLException {
        try (Client client = catalog.connect()) {
            int id = nextId.incrementAndGet();
            while (System.nanoTime() - endNanos < 0) {
                try {
                    client.execute("UPDATE %s SET updates = updates + 1 WHERE id = %d".formatted(table, id));
                    commits.incrementAndGet();
                    id = nextId.incrementAndGet();
                } catch (SQLException e) {
                    if (!isConflict(e)) {
                        throw e;
                    }
                    conflicts.incrementAndGet();
                }
            }
        }
        return table;
    }

    private static boolean isConflict(SQLException failure) {
        return failure.getErrorCode() == TRANSACTION_CONFLICT.toErrorCode().getCode()
                || String.valueOf(failure.getMessage()).contains(PEER_CONFLICT);
    }
}
