package dev.sluice.log.background;

import com.google.common.collect.Maps;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * One kind of background work. A table has one run at a time, which takes all the items that have come since the last.
 * Each run queues anew for a thread, so a busy table does not starve the others.
 */
public final class WorkQueue<T> {
    private static final Logger LOG = Logger.get(WorkQueue.class);

    private final AlarmClock clock;
    private final Executor executor;
    private final Duration delay;
    private final Consumer<List<T>> work;
    /** The runs that have not begun. */
    private final Map<Location, Run<T>> waiting = new HashMap<>();
    /** The end of each table's last run, which is never a failure. */
    private final Map<Location, CompletableFuture<Void>> ends = new ConcurrentHashMap<>();

    private static final class Run<T> {
        private final List<T> items = new ArrayList<>();
        private final CompletableFuture<Void> due = new CompletableFuture<>();
    }

    WorkQueue(AlarmClock clock, Executor executor, Duration delay, Consumer<List<T>> work) {
        this.clock = clock;
        this.executor = executor;
        this.delay = delay;
        this.work = work;
    }

    /** Returns at once. The queue's delay counts from the first item of a run. */
    public void add(Location table, T item) {
        Run<T> run;
        synchronized (this) {
            run = waiting.computeIfAbsent(table, this::nextRun);
            run.items.add(item);
            if (run.items.size() > 1) {
                return;
            }
        }
        if (delay.isZero()) {
            run.due.complete(null);
        } else {
            // The alarm may outlive a run that was hastened, and must not keep its items.
            CompletableFuture<Void> due = run.due;
            clock.after(delay, () -> due.complete(null));
        }
    }

    private Run<T> nextRun(Location table) {
        Run<T> run = new Run<>();
        CompletableFuture<Void> end = ends.getOrDefault(table, run.due)
                .runAfterBothAsync(run.due, () -> work.accept(begin(table, run)), executor)
                .exceptionally(failure -> {
                    // An executor that has shut down never began it.
                    var _ = begin(table, run);
                    LOG.error(failure, "Background work on %s has failed", table);
                    return null;
                });
        ends.put(table, end);
        var _ = end.thenRun(() -> ends.remove(table, end));
        return run;
    }

    private synchronized List<T> begin(Location table, Run<T> run) {
        waiting.remove(table, run);
        return run.items;
    }

    /** How many items of a table wait for their run. */
    public synchronized int backlog(Location table) {
        return waiting.containsKey(table) ? waiting.get(table).items.size() : 0;
    }

    /** The items of all tables that wait for their run. */
    public synchronized List<T> waitingItems() {
        return waiting.values().stream().flatMap(run -> run.items.stream()).toList();
    }

    /** How many tables have a run that waits or is under way. */
    public int busyTables() {
        return ends.size();
    }

    /** Ends the delay of some tables' runs. Completes when all of their runs so far have ended. */
    CompletableFuture<Void> hasten(Predicate<Location> tables) {
        Map<Location, Run<T>> runs;
        Map<Location, CompletableFuture<Void>> last;
        synchronized (this) {
            runs = Map.copyOf(waiting);
            last = Map.copyOf(ends);
        }
        Maps.filterKeys(runs, tables::test).values().forEach(run -> run.due.complete(null));
        return CompletableFuture.allOf(
                Maps.filterKeys(last, tables::test).values().toArray(CompletableFuture<?>[]::new));
    }
}
