package dev.sluice.plugin.procedure.optimize;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.background.WorkQueue;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.transaction.CommitNotice;
import dev.sluice.optimizeprocedure.compaction.Goal;
import dev.sluice.optimizeprocedure.compaction.Partition;
import dev.sluice.optimizeprocedure.compaction.RewriteResult;
import dev.sluice.plugin.commit.StatementHook;
import dev.sluice.plugin.config.OptimizeConfig;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.weakref.jmx.Managed;

/** Packs the small files of the partitions that a statement wrote to, after its commit and off its client's path. */
public final class AutoCompaction implements StatementHook {

    private static final Logger LOG = Logger.get(AutoCompaction.class);
    private static final String WORK = "auto compaction";

    private static final ImmutableSet<String> ENABLING_VALUES = ImmutableSet.of("true", "auto", "legacy");

    private final Compactions compactions;
    private final Workbenches workbenches;
    private final Snapshots snapshots;
    private final BackgroundWork background;
    private final OptimizeConfig config;
    private final WorkQueue<Request> requests;
    private final AtomicLong committed = new AtomicLong();
    private final AtomicLong lostRaces = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();

    private record Request(
            ConnectorSession session, SchemaTableName name, DeltaTable table, Set<Partition> partitions) {}

    @Inject
    AutoCompaction(
            Compactions compactions,
            Workbenches workbenches,
            Snapshots snapshots,
            BackgroundWork background,
            OptimizeConfig config) {
        this.compactions = compactions;
        this.workbenches = workbenches;
        this.snapshots = snapshots;
        this.background = background;
        this.config = config;
        this.requests = background.optionalQueue(config.getAutoCompactionThreads(), Duration.ZERO, this::compact);
    }

    private static boolean isEnabled(TableHeader header) {
        return header.configuration()
                .get(TableConfiguration.AUTO_COMPACT)
                .map(value -> ENABLING_VALUES.contains(value.toLowerCase(ENGLISH)))
                .orElse(false);
    }

    @Override
    public void committed(ConnectorSession session, SchemaTableName table, CommitNotice commit) {
        // Restoring or cloning brings files that are wanted as they are.
        if (!commit.kind().changesRows() || !isEnabled(commit.header())) {
            return;
        }
        Set<Partition> partitions = commit.operation()
                .actions(AddFile.class)
                .map(file -> Partition.of(commit.header().schema(), file.partitionValues()))
                .collect(toImmutableSet());
        if (!partitions.isEmpty()) {
            requests.add(commit.table().root(), new Request(session, table, commit.table(), partitions));
        }
    }

    /** It runs with the rights and settings of the last writer. */
    private void compact(List<Request> writes) {
        Request request = writes.getLast();
        Set<Partition> partitions =
                writes.stream().flatMap(write -> write.partitions().stream()).collect(toImmutableSet());
        TableStorage storage = request.table().storage();
        try {
            Snapshot latest = snapshots.latest(request.table());
            if (!isEnabled(latest.header()) || !Compactions.canRewrite(latest)) {
                return;
            }
            long targetBytes = Math.min(
                    config.getAutoCompactionTargetFileSize().toBytes(),
                    workbenches.targetBytes(request.session(), latest.header()));
            Goal goal = Goal.of(latest.header(), Goal.Scope.AFTER_WRITE, targetBytes)
                    .withMinFiles(config.getAutoCompactionMinFiles());
            Map<String, Long> metrics = compactions.compact(
                    request.session(),
                    request.name(),
                    latest,
                    goal,
                    partitions::contains,
                    config.getAutoCompactionMaxSize().toBytes(),
                    background::isStopping);
            if (metrics.get(RewriteResult.REMOVED_FILES) > 0) {
                background.failures().clear(storage, WORK);
                committed.incrementAndGet();
            }
        } catch (RuntimeException e) {
            if (e instanceof TrinoException known && known.getErrorCode().equals(TRANSACTION_CONFLICT.toErrorCode())) {
                // The winner changed those files, and the next write looks again.
                lostRaces.incrementAndGet();
            } else if (!background.isStopping()) {
                background.failures().record(storage, WORK, e);
                failed.incrementAndGet();
                LOG.warn(e, "The auto compaction of %s failed", request.name());
            }
        }
    }

    @Managed
    public int getTablesPending() {
        return requests.busyTables();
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
