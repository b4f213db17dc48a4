package dev.sluice.log.snapshot;

import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.background.WorkQueue;
import io.trino.filesystem.Location;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Loads the files of tables that queries have read without them, once those queries have had their turn. */
final class BackgroundLoads {
    private static final Duration DELAY = Duration.ofMillis(500);
    /** A table that is queried without pause must be loaded too. */
    private static final int MAX_POSTPONEMENTS = 10;

    private static final int PROCESSORS_PER_LOAD = 4;

    private final BackgroundWork background;
    private final WorkQueue<Request> queue;
    private final AtomicInteger runningScans = new AtomicInteger();

    /** @param load takes whether the catalog is still running */
    private record Request(Location table, Object key, Consumer<BooleanSupplier> load, int postponements) {}

    BackgroundLoads(BackgroundWork background) {
        this.background = background;
        this.queue = background.optionalQueue(
                Math.max(1, Runtime.getRuntime().availableProcessors() / PROCESSORS_PER_LOAD), DELAY, this::run);
    }

    void scanStarted() {
        runningScans.incrementAndGet();
    }

    /** @param key of the requests that wait with an equal one, only the first runs */
    void scanEnded(Location table, Object key, Consumer<BooleanSupplier> load) {
        runningScans.decrementAndGet();
        queue.add(table, new Request(table, key, load, 0));
    }

    private void run(List<Request> requests) {
        Set<Object> seen = new HashSet<>();
        requests.stream()
                .sorted(Comparator.comparingInt(Request::postponements).reversed())
                .filter(request -> seen.add(request.key()))
                .forEachOrdered(request -> {
                    if (runningScans.get() > 0 && request.postponements() < MAX_POSTPONEMENTS) {
                        queue.add(
                                request.table(),
                                new Request(
                                        request.table(), request.key(), request.load(), request.postponements() + 1));
                    } else {
                        request.load().accept(() -> !background.isStopping());
                    }
                });
    }
}
