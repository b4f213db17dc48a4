package dev.sluice.producttests;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Runs INSERT, UPDATE, MERGE and DELETE in turn on rows of its own, and knows the rows after any number of them. Each
 * statement changes two partitions alike, so one that is partly there shows.
 */
final class ScriptedWriter {
    static final String COLUMNS = "id integer, v integer, half integer, writer integer";
    private static final int KINDS = 4;

    private final Sql sql;
    private final String table;
    private final int writer;
    private final AtomicInteger acknowledged = new AtomicInteger();
    private volatile boolean stopped;

    ScriptedWriter(Sql sql, String table, int writer) {
        this.sql = sql;
        this.table = table;
        this.writer = writer;
    }

    /** The result completes once each kind of statement has run. The client retries a dead server for minutes, so nothing awaits the thread. */
    CompletableFuture<Void> start() {
        CompletableFuture<Void> ranEachKind = new CompletableFuture<>();
        Thread.ofPlatform().daemon().start(() -> {
            try {
                while (!stopped) {
                    sql.update(statement(acknowledged.get()));
                    if (acknowledged.incrementAndGet() == KINDS + writer) {
                        ranEachKind.complete(null);
                    }
                }
            } catch (RuntimeException e) {
                ranEachKind.completeExceptionally(e);
            }
        });
        return ranEachKind;
    }

    /** Starts no further statement. */
    void stop() {
        stopped = true;
    }

    String table() {
        return table;
    }

    int acknowledged() {
        return acknowledged.get();
    }

    private String statement(int step) {
        int id = step - step % KINDS;
        String statement =
                switch (step % KINDS) {
                    case 0 ->
                        "INSERT INTO %1$s SELECT id, 0, half, %2$s FROM (VALUES %3$s, %3$s + 1) i (id), (VALUES 1, 2) h (half)";
                    case 1 -> "UPDATE %1$s SET v = v + 1 WHERE writer = %2$s AND id = %3$s";
                    case 2 -> """
                    MERGE INTO %1$s t USING (SELECT * FROM (VALUES %3$s, %3$s + 2) i (id), (VALUES 1, 2) h (half)) s
                    ON t.writer = %2$s AND t.id = s.id AND t.half = s.half
                    WHEN MATCHED THEN UPDATE SET v = v + 10 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0, s.half, %2$s)""";
                    default -> "DELETE FROM %1$s WHERE writer = %2$s AND id = %3$s + 1";
                };
        return statement.formatted(table, writer, id);
    }

    Multiset<List<Object>> rowsAfter(int steps) {
        Map<Integer, Integer> values = new HashMap<>();
        for (int step = 0; step < steps; step++) {
            int id = step - step % KINDS;
            switch (step % KINDS) {
                case 0 -> values.putAll(Map.of(id, 0, id + 1, 0));
                case 1 -> values.put(id, 1);
                case 2 -> values.putAll(Map.of(id, 11, id + 2, 0));
                default -> values.remove(id + 1);
            }
        }
        return ImmutableMultiset.copyOf(values.entrySet().stream()
                .flatMap(row -> Stream.of(1, 2).map(half -> List.<Object>of(row.getKey(), row.getValue(), half)))
                .toList());
    }

    Multiset<List<Object>> rows() {
        return ImmutableMultiset.copyOf(
                sql.rows("SELECT id, v, half FROM %s WHERE writer = %s".formatted(table, writer)));
    }
}
