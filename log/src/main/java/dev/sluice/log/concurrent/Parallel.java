package dev.sluice.log.concurrent;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Spreads one job over threads. The executor must not queue: each job bounds itself. */
public record Parallel(Executor executor, int parallelism) {
    /** For jobs that mostly wait for storage. */
    public Parallel withParallelism(int tasks) {
        return new Parallel(executor, tasks);
    }

    /** For a job that keeps to its caller's thread whenever a condition does not hold. */
    public Parallel onlyWhile(BooleanSupplier isUrgent) {
        return new Parallel(
                task -> {
                    if (isUrgent.getAsBoolean()) {
                        executor.execute(task);
                    } else {
                        task.run();
                    }
                },
                parallelism);
    }

    /** Returns when the job and all that it submitted have ended, and throws the first failure among them. */
    public void run(Consumer<TaskGroup> job) {
        TaskGroup tasks = new TaskGroup(executor, parallelism);
        tasks.run(() -> job.accept(tasks));
        tasks.finish();
    }

    public <T> void forEach(List<T> items, Consumer<T> action) {
        AtomicInteger next = new AtomicInteger();
        run(tasks -> {
            Runnable drain = () -> {
                for (int index = next.getAndIncrement();
                        index < items.size() && !tasks.hasFailed();
                        index = next.getAndIncrement()) {
                    action.accept(items.get(index));
                }
            };
            for (int helpers = 1; helpers < Math.min(items.size(), parallelism); helpers++) {
                tasks.submit(drain);
            }
            drain.run();
        });
    }

    /** The results in the order of the items. */
    public <T, R> List<R> map(List<T> items, Function<T, R> function) {
        AtomicReferenceArray<R> results = new AtomicReferenceArray<>(items.size());
        forEach(
                IntStream.range(0, items.size()).boxed().toList(),
                index -> results.set(index, function.apply(items.get(index))));
        return IntStream.range(0, items.size()).mapToObj(results::get).toList();
    }
}
