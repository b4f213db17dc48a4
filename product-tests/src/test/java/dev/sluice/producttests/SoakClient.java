package dev.sluice.producttests;

import dev.sluice.server.TrinoProcess;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs the soak's statements, and keeps how each of them ended. */
final class SoakClient {
    /** Short, so that vacuum deletes files while the soak runs. */
    static final Duration RETENTION = Duration.ofSeconds(20);

    private static final int TRANSACTION_CONFLICT_CODE = 17;
    private static final int MISSING_FILE_CODE = 0x0551_0004;
    /** {@code TOO_MANY_REQUESTS_FAILED}, the two {@code PAGE_TRANSPORT} codes, {@code REMOTE_TASK_ERROR} and {@code REMOTE_HOST_GONE}. */
    private static final Set<Integer> LOST_WORKER = Set.of(65537, 65539, 65540, 65542, 65558);

    private final TrinoProcess coordinator;
    private final long origin = System.nanoTime();
    private final AtomicLong statements = new AtomicLong();
    private final Queue<Attempt> attempts = new ConcurrentLinkedQueue<>();

    /**
     * @param comment what its commits carry
     * @param start as {@link #now()} gives it, like {@code end}
     */
    record Attempt(String sql, String comment, long start, long end, long rowsWritten, Optional<SQLException> failure) {
        boolean succeeded() {
            return failure.isEmpty();
        }

        boolean wrote() {
            return succeeded() && sql.matches("(?s)(INSERT|UPDATE|DELETE|MERGE).*");
        }

        boolean read() {
            return succeeded() && sql.startsWith("SELECT");
        }

        boolean conflicted() {
            return failedWith(Set.of(TRANSACTION_CONFLICT_CODE));
        }

        boolean lostAWorker() {
            return failedWith(LOST_WORKER);
        }

        /** Only the retention keeps a vacuum from the files of a running statement. */
        boolean outlivedItsFiles() {
            return failedWith(Set.of(MISSING_FILE_CODE)) && end - start > RETENTION.toNanos();
        }

        private boolean failedWith(Set<Integer> codes) {
            return failure.filter(error -> codes.contains(error.getErrorCode())).isPresent();
        }
    }

    SoakClient(TrinoProcess coordinator) {
        this.coordinator = coordinator;
    }

    /** In nanoseconds. */
    long now() {
        return System.nanoTime() - origin;
    }

    /** The rows of a statement that must succeed. */
    List<List<Object>> require(String sql) {
        List<List<Object>> rows = new ArrayList<>();
        attempt(sql, rows::add).failure().ifPresent(error -> {
            throw new IllegalStateException(error.getMessage() + "\nin: " + sql, error);
        });
        return rows;
    }

    Attempt attempt(String sql, Consumer<List<Object>> rows) {
        String comment = "statement-" + statements.incrementAndGet();
        Properties properties = new Properties();
        properties.setProperty("user", "soak");
        properties.setProperty("sessionProperties", "lake.commit_comment:" + comment);
        long start = now();
        Attempt attempt;
        try (Connection connection = DriverManager.getConnection(coordinator.jdbcUrl() + "/lake/soak", properties);
                Statement statement = connection.createStatement()) {
            if (statement.execute(sql)) {
                read(statement.getResultSet(), rows);
            }
            attempt = new Attempt(sql, comment, start, now(), statement.getLargeUpdateCount(), Optional.empty());
        } catch (SQLException e) {
            attempt = new Attempt(sql, comment, start, now(), 0, Optional.of(e));
        }
        attempts.add(attempt);
        return attempt;
    }

    /** Whether a write and a read have succeeded among the statements not yet taken. */
    boolean hasProgressed() {
        return attempts.stream().anyMatch(Attempt::wrote) && attempts.stream().anyMatch(Attempt::read);
    }

    /** The statements that have ended since the last call. */
    List<Attempt> takeAttempts() {
        return Stream.generate(attempts::poll).takeWhile(Objects::nonNull).toList();
    }

    private static void read(ResultSet result, Consumer<List<Object>> rows) throws SQLException {
        while (result.next()) {
            List<Object> row = new ArrayList<>();
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                row.add(result.getObject(column));
            }
            rows.accept(row);
        }
    }
}
