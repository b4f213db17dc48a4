package dev.sluice.optimizeprocedure.job;

import com.google.common.collect.Maps;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;

/** One run of a procedure that works on whole files: its tables, its threads, its progress and its cancellation. */
public final class Job {
    private static final Logger LOG = Logger.get(Job.class);
    private static final int REQUESTS_AT_ONCE = 16;
    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(10);

    private final String description;
    private final Snapshots snapshots;
    private final Function<Location, DeltaTable> opener;
    private final CloneFinder clones;
    private final Parallel parallel;
    /** Trino cancels a statement by interrupting its thread. */
    private final Thread statement = Thread.currentThread();

    private final List<Runnable> heartbeats = new CopyOnWriteArrayList<>();
    private final Map<String, LongAdder> counts = new ConcurrentSkipListMap<>();
    private final AtomicLong lastReport = new AtomicLong(System.nanoTime());
    private volatile boolean cancelled;

    /** @param opener gives any table with the caller's credentials */
    public Job(
            String description,
            Snapshots snapshots,
            Function<Location, DeltaTable> opener,
            CloneFinder clones,
            Parallel parallel) {
        this.description = description;
        this.snapshots = snapshots;
        this.opener = opener;
        this.clones = clones;
        this.parallel = parallel.withParallelism(REQUESTS_AT_ONCE);
    }

    public String description() {
        return description;
    }

    public Snapshots snapshots() {
        return snapshots;
    }

    public CloneFinder clones() {
        return clones;
    }

    public Parallel parallel() {
        return parallel;
    }

    public TableFolder open(Location root) {
        return new TableFolder(opener.apply(root));
    }

    /** The latest version of a table, which must not have been dropped and made anew since an earlier one. */
    public Snapshot latest(Snapshot earlier) {
        check();
        Snapshot latest = snapshots.latest(earlier.table());
        if (latest.version() < earlier.version()
                || (!latest.header()
                                .metadata()
                                .id()
                                .equals(earlier.header().metadata().id())
                        && !earlier.isStillInLog())) {
            throw new TrinoException(
                    StandardErrorCode.TRANSACTION_CONFLICT,
                    "The table at %s was re-created while this statement ran"
                            .formatted(earlier.storage().root()));
        }
        return latest;
    }

    /** Passes on the paths of a version's data files and vector files, from several threads; the latter may repeat. */
    public void forEachPath(Snapshot version, Consumer<String> consumer) {
        TableFolder folder = TableFolder.of(version);
        version.scanAll(chunk -> {
            check();
            FileChunk files = chunk.files();
            chunk.live().stream()
                    .forEach(position ->
                            folder.forEachPath(files.path(position), files.deletionVector(position), consumer));
        });
    }

    /** Runs with every {@link #check}. */
    public void addHeartbeat(Runnable heartbeat) {
        heartbeats.add(heartbeat);
    }

    /** Throws if the job must stop. Long loops call it often, from any thread. */
    public void check() {
        if (cancelled || statement.isInterrupted()) {
            cancelled = true;
            throw new TrinoException(StandardErrorCode.USER_CANCELED, "The %s was cancelled".formatted(description));
        }
        heartbeats.forEach(Runnable::run);
        long last = lastReport.get();
        long now = System.nanoTime();
        if (now - last > REPORT_INTERVAL.toNanos() && lastReport.compareAndSet(last, now)) {
            LOG.info("The %s is running: %s", description, counts);
        }
    }

    public void count(String what, long amount) {
        counts.computeIfAbsent(what, _ -> new LongAdder()).add(amount);
    }

    public long total(String what) {
        LongAdder count = counts.get(what);
        return count == null ? 0 : count.sum();
    }

    /** Logs the end of the job, and returns the named counts as its metrics. */
    public Map<String, Long> finish(String... metrics) {
        Map<String, Long> totals = Maps.toMap(List.of(metrics), this::total);
        LOG.info("The %s has ended: %s", description, totals);
        return totals;
    }
}
