package dev.sluice.log.background;

import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.storage.TableStorage;
import io.airlift.concurrent.BoundedExecutor;
import io.trino.filesystem.Location;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A catalog's scheduler. Each kind of work asks it once for a queue. */
public final class BackgroundWork {
    private final AlarmClock clock;
    private final Executor upkeepThreads;
    private final Executor otherThreads;
    private final BackgroundFailures failures;
    private final List<WorkQueue<?>> upkeep = new CopyOnWriteArrayList<>();
    private final List<WorkQueue<?>> optional = new CopyOnWriteArrayList<>();
    private volatile boolean stopping;

    /** @param upkeepThreads bounded, and shared by all upkeep */
    public BackgroundWork(AlarmClock clock, Executor upkeepThreads, Executor otherThreads) {
        this.clock = clock;
        this.upkeepThreads = upkeepThreads;
        this.otherThreads = otherThreads;
        this.failures = new BackgroundFailures(clock);
    }

    /** For work that writes into a table's log folder. It is finished before the table is dropped, and before a shutdown. */
    public <T> WorkQueue<T> upkeepQueue(Duration delay, Consumer<List<T>> work) {
        WorkQueue<T> queue = new WorkQueue<>(clock, upkeepThreads, delay, work);
        upkeep.add(queue);
        return queue;
    }

    /** For work with threads of its own that nobody waits for. What has not begun by a shutdown is left out. */
    public <T> WorkQueue<T> optionalQueue(int threads, Duration delay, Consumer<List<T>> work) {
        WorkQueue<T> queue = new WorkQueue<>(clock, new BoundedExecutor(otherThreads, threads), delay, items -> {
            if (!stopping) {
                work.accept(items);
            }
        });
        optional.add(queue);
        return queue;
    }

    /** Runs work after each pause, until a shutdown or its first failure. */
    public void repeat(Duration pause, Runnable work) {
        Runnable round = () -> {
            work.run();
            repeat(pause, work);
        };
        clock.after(pause, () -> {
            if (!stopping) {
                otherThreads.execute(round);
            }
        });
    }

    public BackgroundFailures failures() {
        return failures;
    }

    /** Does a table's upkeep now and waits for it, so that nothing lands in a folder that is being deleted. */
    public void awaitIdle(TableStorage storage) {
        TableLocation folder = TableLocation.of(storage);
        hasten(upkeep.stream(), root -> folder.equals(TableLocation.of(storage, root)))
                .join();
    }

    /** Long optional work asks this, and gives up. */
    public boolean isStopping() {
        return stopping;
    }

    /** Gives the upkeep, and the other work that is under way, some time to end. */
    public void stop(Duration timeout) {
        stopping = true;
        CompletableFuture<Void> idle = hasten(Stream.concat(upkeep.stream(), optional.stream()), _ -> true);
        clock.after(timeout, () -> idle.complete(null));
        idle.join();
    }

    private static CompletableFuture<Void> hasten(Stream<WorkQueue<?>> queues, Predicate<Location> tables) {
        return CompletableFuture.allOf(queues.map(queue -> queue.hasten(tables)).toArray(CompletableFuture<?>[]::new));
    }
}
