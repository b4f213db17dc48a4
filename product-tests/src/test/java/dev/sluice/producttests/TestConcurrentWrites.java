package dev.sluice.producttests;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two coordinators share nothing but the storage, so only its atomic publish keeps their commits apart. */
@ExtendWith(Lake.Shared.class)
final class TestConcurrentWrites {
    private static final int WRITERS_PER_SERVER = 16;
    private static final int TRANSACTION_CONFLICT_CODE = 17;

    @ParameterizedTest
    @CsvSource({Lake.S3 + ", 320", Lake.DISK + ", 32"})
    void everyAppendLandsExactlyOnce(String catalog, int appends, Lake lake) throws Exception {
        List<Sql> servers = List.of(new Sql(lake.server()), new Sql(lake.cluster()));
        String schema = servers.getFirst().newSchema(catalog);
        servers.getFirst().update("CREATE TABLE " + schema + ".t (id bigint)");

        int writers = WRITERS_PER_SERVER * servers.size();
        List<Long> counts = inParallel(
                writers,
                writers,
                writer -> append(
                        servers.get(writer % servers.size()),
                        schema + ".t",
                        range(1, appends).stream()
                                .filter(id -> id % writers == writer)
                                .toList()));

        assertThat(counts).containsOnly((long) appends / writers);
        for (Sql server : servers) {
            assertThat(server.column("SELECT id FROM " + schema + ".t ORDER BY id"))
                    .isEqualTo(range(1, appends));
            assertThat(server.column("SELECT version FROM " + schema + ".\"t$history\" ORDER BY version"))
                    .isEqualTo(range(0, appends));
        }
    }

    /** One statement for each id, on one connection. Returns the rows written. */
    private static long append(Sql sql, String table, List<Long> ids) {
        try (Connection connection = sql.server().connect();
                Statement statement = connection.createStatement()) {
            long rows = 0;
            for (long id : ids) {
                rows += statement.executeLargeUpdate("INSERT INTO %s VALUES %d".formatted(table, id));
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    void racingUpdatesLoseNoIncrementAndNoFile(Lake lake) throws Exception {
        List<Sql> servers = List.of(new Sql(lake.server()), new Sql(lake.cluster()));
        String table = servers.getFirst().newSchema(Lake.S3) + ".t";
        servers.getFirst()
                .update(
                        "CREATE TABLE %s (id, v) WITH (deletion_vectors_enabled = true) AS VALUES (0, 0), (1, 0), (2, 0), (3, 0)"
                                .formatted(table));

        List<Boolean> acknowledged = inParallel(4, 24, attempt -> {
            try {
                return servers.get(attempt % 2)
                                .update("UPDATE %s SET v = v + 1 WHERE id = %s".formatted(table, attempt % 3))
                        == 1;
            } catch (IllegalStateException e) {
                assertThat(((SQLException) e.getCause()).getErrorCode())
                        .as(e.getMessage())
                        .isEqualTo(TRANSACTION_CONFLICT_CODE);
                return false;
            }
        });

        long increments = acknowledged.stream().filter(Boolean::booleanValue).count();
        assertThat(increments).isGreaterThan(3);
        for (long version = 0; version <= increments; version++) {
            assertThat(servers.getFirst()
                            .rows("SELECT count(*), sum(v) FROM %s FOR VERSION AS OF %s".formatted(table, version)))
                    .containsExactly(List.of(4L, version));
        }
        assertThat(servers.getLast().value("SELECT sum(v) FROM " + table)).isEqualTo(increments);
    }

    @Test
    void aKilledServerKeepsWhatItAcknowledged(Lake lake) throws Exception {
        Sql sql = new Sql(lake.server());
        List<ScriptedWriter> writers = new ArrayList<>();
        for (String catalog : List.of(Lake.DISK, Lake.S3)) {
            String table = sql.newSchema(catalog) + ".t";
            sql.update(
                    "CREATE TABLE %s (%s) WITH (partitioned_by = ARRAY['writer', 'half'], checkpoint_interval = 3, deletion_vectors_enabled = %s)"
                            .formatted(table, ScriptedWriter.COLUMNS, catalog.equals(Lake.S3)));
            writers.add(new ScriptedWriter(sql, table, 1));
            writers.add(new ScriptedWriter(sql, table, 2));
        }
        // Each goes on writing until the kill, which so finds them in different kinds of statement.
        CompletableFuture.allOf(writers.stream().map(ScriptedWriter::start).toArray(CompletableFuture[]::new))
                .get(2, TimeUnit.MINUTES);
        writers.forEach(ScriptedWriter::stop);
        lake.server().kill();
        List<Integer> acknowledged =
                writers.stream().map(ScriptedWriter::acknowledged).toList();
        lake.server().restart();

        for (int index = 0; index < writers.size(); index++) {
            ScriptedWriter writer = writers.get(index);
            assertThat(writer.rows())
                    .isIn(writer.rowsAfter(acknowledged.get(index)), writer.rowsAfter(acknowledged.get(index) + 1));
            assertThat(sql.update("INSERT INTO %s VALUES (0, 0, 0, 0)".formatted(writer.table())))
                    .isEqualTo(1);
        }
    }

    private static <T> List<T> inParallel(int threads, int tasks, IntFunction<T> task)
            throws InterruptedException, ExecutionException {
        List<T> results = new ArrayList<>();
        try (ExecutorService executor = Executors.newFixedThreadPool(threads)) {
            for (Future<T> result : executor.invokeAll(IntStream.range(0, tasks)
                    .<Callable<T>>mapToObj(index -> () -> task.apply(index))
                    .toList())) {
                results.add(result.get());
            }
        }
        return results;
    }

    private static List<Long> range(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }
}
