package dev.sluice.benchmark.workload;

import com.google.common.base.Splitter;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.Futures;
import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Query;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** Clients that insert single rows side by side, each as fast as it can. */
final class Inserters {
    private final BucketCatalog catalog;
    private final AtomicLong nextId = new AtomicLong();
    private final Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
    private final Queue<String> failures = new ConcurrentLinkedQueue<>();

    /**
     * @param failures the message of each statement that failed
     * @param lost rows that were acknowledged and are not in the table exactly once
     */
    record Outcome(int commits, double seconds, List<String> failures, long lost) {
        double commitsPerSecond() {
            return commits / seconds;
        }
    }

    private Inserters(BucketCatalog catalog) {
        this.catalog = catalog;
    }

    static String createTable(BucketCatalog catalog) throws SQLException {
        String table = catalog.newName();
        catalog.client()
                .execute("CREATE TABLE %s (id bigint, note varchar) %s".formatted(table, catalog.withLocation(table)));
        return table;
    }

    static String insert(String table, long id) {
        return "INSERT INTO %s VALUES (%d, 'row %d')".formatted(table, id, id);
    }

    /** Runs a writer for each of the tables, which may repeat. None starts a statement after the span. */
    static Outcome run(BucketCatalog catalog, List<String> tables, Duration span) throws SQLException {
        return new Inserters(catalog).run(tables, span);
    }

    private Outcome run(List<String> tables, Duration span) throws SQLException {
        long start = System.nanoTime();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            tables.stream()
                    .map(table -> threads.submit(() -> write(table, start + span.toNanos())))
                    .toList()
                    .forEach(Futures::getUnchecked);
        }
        double seconds = (System.nanoTime() - start) / 1e9;

        Multiset<Long> stored = HashMultiset.create();
        for (String table : Set.copyOf(tables)) {
            Query ids = new Query("SELECT coalesce(array_join(array_agg(id), ','), '') FROM " + table, 1);
            Splitter.on(',')
                    .omitEmptyStrings()
                    .split((String)
                            catalog.client().query(ids).rows().getFirst().getFirst())
                    .forEach(id -> stored.add(Long.parseLong(id)));
        }
        return new Outcome(
                acknowledged.size(),
                seconds,
                List.copyOf(failures),
                acknowledged.stream().filter(id -> stored.count(id) != 1).count());
    }

    private String write(String table, long endNanos) throws SQLException {
        try (Client client = catalog.connect()) {
            while (System.nanoTime() - endNanos < 0) {
                long id = nextId.incrementAndGet();
                try {
                    client.execute(insert(table, id));
                    acknowledged.add(id);
                } catch (SQLException e) {
                    failures.add(String.valueOf(e.getMessage()));
                }
            }
        }
        return table;
    }
}
