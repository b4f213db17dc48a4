package dev.sluice.producttests.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A statement of Spark's that its {@code RacingLogStore} holds just before the commit. */
public record HeldCommit(Path hold, CompletableFuture<Optional<String>> outcome) {
    private static final Duration LIMIT = Duration.ofMinutes(3);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(1);

    public static HeldCommit of(SharedTable table, String statement) throws IOException {
        Path race = Files.createDirectories(table.folder().resolve("_race"));
        HeldCommit held = new HeldCommit(Files.createFile(race.resolve("hold")), attempt(() -> table.spark(statement)));
        await(() -> held.outcome.isDone() || Files.exists(race.resolve("waiting")));
        assertThat(held.outcome).isNotDone();
        return held;
    }

    /** Runs a statement in the background, and gives its error if it has one. */
    static CompletableFuture<Optional<String>> attempt(Runnable statement) {
        return CompletableFuture.runAsync(statement, Thread::startVirtualThread)
                .handle((_, failure) -> Optional.ofNullable(failure).map(Throwable::getMessage));
    }

    static void await(BooleanSupplier condition) {
        Instant deadline = Instant.now().plus(LIMIT);
        while (!condition.getAsBoolean()) {
            assertThat(Instant.now()).isBefore(deadline);
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }

    public void release() throws IOException {
        Files.delete(hold);
    }

    /** Waits for the statement's end. */
    public Optional<String> failure() {
        return outcome.join();
    }
}
