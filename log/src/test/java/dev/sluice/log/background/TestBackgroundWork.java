package dev.sluice.log.background;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.testing.MemoryStore;
import io.trino.filesystem.Location;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

final class TestBackgroundWork {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final TableStorage TABLE = new MemoryStore().table("t").storage();
    private static final Location OTHER = Location.of("memory:///other");

    private final ManualClock clock = new ManualClock();
    private final BackgroundWork background = new BackgroundWork(clock, Runnable::run, Runnable::run);
    private final List<List<String>> runs = new ArrayList<>();

    @Test
    void theItemsOfATableShareARunAfterTheFirstOnesDelay() {
        WorkQueue<String> queue = background.upkeepQueue(SECOND.multipliedBy(2), runs::add);
        queue.add(TABLE.root(), "a");
        clock.advance(SECOND);
        queue.add(TABLE.root(), "b");
        queue.add(OTHER, "c");
        assertThat(queue.waitingItems()).containsExactlyInAnyOrder("a", "b", "c");

        clock.advance(SECOND);
        assertThat(runs).containsExactly(List.of("a", "b"));
        assertThat(queue.busyTables()).isEqualTo(1);
        clock.advance(SECOND);
        assertThat(runs).containsExactly(List.of("a", "b"), List.of("c"));
        assertThat(queue.busyTables()).isZero();
    }

    @Test
    void aTableHasOneRunAtATimeAndThenQueuesBehindOthersEvenAfterAFailure() {
        Queue<Runnable> threads = new ArrayDeque<>();
        AtomicReference<WorkQueue<String>> queue = new AtomicReference<>();
        queue.set(new BackgroundWork(clock, threads::add, threads::add).upkeepQueue(Duration.ZERO, items -> {
            runs.add(items);
            if (items.contains("first")) {
                queue.get().add(TABLE.root(), "second");
                queue.get().add(TABLE.root(), "third");
                queue.get().add(OTHER, "other");
                throw new IllegalStateException("injected");
            }
        }));
        queue.get().add(TABLE.root(), "first");
        while (!threads.isEmpty()) {
            threads.remove().run();
        }

        assertThat(runs).containsExactly(List.of("first"), List.of("other"), List.of("second", "third"));
    }

    @Test
    void repeatedWorkRunsAfterEachPauseUntilTheShutdown() {
        background.repeat(SECOND, () -> runs.add(List.of("sweep")));
        assertThat(runs).isEmpty();
        clock.advance(SECOND);
        clock.advance(SECOND);
        assertThat(runs).hasSize(2);

        background.stop(SECOND);
        clock.advance(SECOND);
        assertThat(runs).hasSize(2);
    }

    @Test
    void waitingForATableHastensOnlyItsUpkeep() {
        WorkQueue<String> upkeep = background.upkeepQueue(SECOND, runs::add);
        upkeep.add(TABLE.root(), "upkeep");
        upkeep.add(OTHER, "other");
        background.<String>optionalQueue(1, SECOND, runs::add).add(TABLE.root(), "optional");

        background.awaitIdle(TABLE);
        assertThat(runs).containsExactly(List.of("upkeep"));
        clock.advance(SECOND);
        assertThat(runs).hasSize(3);
    }

    @Test
    void aShutdownFinishesTheUpkeepAndDropsTheRest() {
        background.<String>upkeepQueue(SECOND, runs::add).add(OTHER, "upkeep");
        background.<String>optionalQueue(1, SECOND, runs::add).add(OTHER, "optional");

        background.stop(SECOND);
        clock.advance(SECOND);
        assertThat(runs).containsExactly(List.of("upkeep"));
    }

    @Test
    void workThatNoThreadTakesIsNotWaitedFor() {
        Executor stopped = _ -> {
            throw new RejectedExecutionException();
        };
        BackgroundWork late = new BackgroundWork(clock, stopped, stopped);
        WorkQueue<String> queue = late.upkeepQueue(Duration.ZERO, runs::add);
        queue.add(TABLE.root(), "late");

        late.awaitIdle(TABLE);
        assertThat(queue.waitingItems()).isEmpty();
        assertThat(runs).isEmpty();
    }
}
