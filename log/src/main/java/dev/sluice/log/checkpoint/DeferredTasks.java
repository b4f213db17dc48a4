package dev.sluice.log.checkpoint;

import io.trino.filesystem.Location;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Tasks that start after a delay, or as soon as someone waits for their table. */
final class DeferredTasks {
    private final Executor executor;
    private final Set<Task> tasks = ConcurrentHashMap.newKeySet();

    private record Task(Location table, CompletableFuture<Void> start, CompletableFuture<?> end) {}

    DeferredTasks(Executor executor) {
        this.executor = executor;
    }

    void submit(Location table, Duration delay, Runnable work) {
        CompletableFuture<Void> start =
                new CompletableFuture<Void>().completeOnTimeout(null, delay.toMillis(), TimeUnit.MILLISECONDS);
        Task task = new Task(table, start, start.thenRunAsync(work, executor).handle((_, _) -> null));
        tasks.add(task);
        var _ = task.end().thenRun(() -> tasks.remove(task));
    }

    /** Starts the tasks of some tables now. Completes, never with a failure, when they have ended. */
    CompletableFuture<?> hasten(Predicate<Location> tables) {
        List<Task> chosen =
                tasks.stream().filter(task -> tables.test(task.table())).toList();
        chosen.forEach(task -> task.start().complete(null));
        return CompletableFuture.allOf(chosen.stream().map(Task::end).toArray(CompletableFuture<?>[]::new));
    }
}
