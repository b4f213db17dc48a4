package dev.sluice.plugin.procedure.optimize;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.inject.Inject;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.checkpoint.BackgroundFailures;
import dev.sluice.log.checkpoint.CheckpointScheduler;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.optimizeprocedure.compaction.Goal;
import dev.sluice.optimizeprocedure.compaction.Partition;
import dev.sluice.optimizeprocedure.compaction.RewriteResult;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.commit.StatementWrite;
import dev.sluice.plugin.config.OptimizeConfig;
import io.airlift.concurrent.BoundedExecutor;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.weakref.jmx.Managed;

/** Packs the small files of the partitions that a statement wrote to, after its commit and off its client's path. */
public final class AutoCompaction {

    private static final Logger LOG = Logger.get(AutoCompaction.class);
    private static final String WORK = "auto compaction";
    private static final Duration SHUTDOWN_WAIT = Duration.ofSeconds(20);
    private static final ImmutableSet<String> ENABLING_VALUES = ImmutableSet.of("true", "auto", "legacy");

    /** Restoring or cloning brings files that are wanted as they are. */
    private static final ImmutableSet<String> TRIGGERS =
            ImmutableSet.of("WRITE", "UPDATE", "DELETE", "MERGE", "COPY INTO");

    private final Compactions compactions;
    private final Workbenches workbenches;
    private final Snapshots snapshots;
    private final BackgroundFailures failures;
    private final OptimizeConfig config;
    private final Executor executor;
    private final AtomicLong committed = new AtomicLong();
    private final AtomicLong lostRaces = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();
    private final Map<Location, Request> waiting = new HashMap<>();

    /** The tables that have a job queued or running: one each, however many writes arrive. */
    private final Set<Location> scheduled = new HashSet<>();

    private volatile boolean stopped;

    /** It runs with the rights and settings of the last writer. */
    private record Request(
            ConnectorSession session, SchemaTableName table, TableStorage storage, Set<Partition> partitions) {}

    @Inject
    AutoCompaction(
            Compactions compactions,
            Workbenches workbenches,
            Snapshots snapshots,
            CheckpointScheduler checkpoints,
            OptimizeConfig config,
            CatalogThreads threads) {
        this.compactions = compactions;
        this.workbenches = workbenches;
        this.snapshots = snapshots;
        this.failures = checkpoints.failures();
        this.config = config;
        this.executor = new BoundedExecutor(threads.executor(), config.getAutoCompactionThreads());
    }

    private static boolean isEnabled(TableHeader header) {
        return header.configuration()
                .get(TableConfiguration.AUTO_COMPACT)
                .map(value -> ENABLING_VALUES.contains(value.toLowerCase(ENGLISH)))
                .orElse(false);
    }

    /** Returns at once. */
    public void afterCommit(ConnectorSession session, Snapshot read, StatementWrite write) {
        if (!TRIGGERS.contains(write.operation().name()) || !isEnabled(read.header())) {
            return;
        }
        Set<Partition> partitions = new HashSet<>();
        Iterables.filter(write.actions(), AddFile.class)
                .forEach(file -> partitions.add(Partition.of(read.schema(), file.partitionValues())));
        if (!partitions.isEmpty()) {
            request(new Request(session, write.table(), read.storage(), partitions));
        }
    }

    private synchronized void request(Request request) {
        Location root = request.storage().root();
        Optional.ofNullable(waiting.put(root, request))
                .ifPresent(earlier -> request.partitions().addAll(earlier.partitions()));
        if (!stopped && scheduled.add(root)) {
            executor.execute(() -> serve(root));
        }
    }

    private synchronized Request take(Location root) {
        return waiting.remove(root);
    }

    private void serve(Location root) {
        try {
            compact(take(root));
        } finally {
            served(root);
        }
    }

    /** A table that was written meanwhile goes to the back of the queue, so that a busy one does not starve the others. */
    private synchronized void served(Location root) {
        if (!stopped && waiting.containsKey(root)) {
            executor.execute(() -> serve(root));
        } else {
            scheduled.remove(root);
            notifyAll();
        }
    }

    private void compact(Request request) {
        if (stopped) {
            return;
        }
        try {
            Snapshot latest = snapshots.latest(request.storage());
            if (!isEnabled(latest.header())) {
                return;
            }
            long targetBytes = Math.min(
                    config.getAutoCompactionTargetFileSize().toBytes(),
                    workbenches.targetBytes(request.session(), latest.header()));
            Goal goal = Goal.of(latest.header(), Goal.Scope.AFTER_WRITE, targetBytes)
                    .withMinFiles(config.getAutoCompactionMinFiles());
            Map<String, Long> metrics = compactions.compact(
                    request.session(),
                    request.table(),
                    latest,
                    goal,
                    request.partitions()::contains,
                    config.getAutoCompactionMaxSize().toBytes(),
                    () -> stopped);
            if (metrics.get(RewriteResult.REMOVED_FILES) > 0) {
                failures.clear(request.storage(), WORK);
                committed.incrementAndGet();
            }
        } catch (RuntimeException e) {
            if (e instanceof TrinoException known && known.getErrorCode().equals(TRANSACTION_CONFLICT.toErrorCode())) {
                // The winner changed those files, and the next write looks again.
                lostRaces.incrementAndGet();
            } else if (!stopped) {
                failures.record(request.storage(), WORK, e);
                failed.incrementAndGet();
                LOG.warn(e, "The auto compaction of %s failed", request.table());
            }
        }
    }

    /** Lets running jobs remove their files while the file system is still open. */
    @PreDestroy
    public synchronized void stop() throws InterruptedException {
        stopped = true;
        long deadline = System.nanoTime() + SHUTDOWN_WAIT.toNanos();
        while (!scheduled.isEmpty() && System.nanoTime() - deadline < 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }

    @Managed
    public synchronized int getTablesPending() {
        return scheduled.size();
    }

    @Managed
    public long getCommitted() {
        return committed.get();
    }

    @Managed
    public long getLostRaces() {
        return lostRaces.get();
    }

    @Managed
    public long getFailed() {
        return failed.get();
    }
}
