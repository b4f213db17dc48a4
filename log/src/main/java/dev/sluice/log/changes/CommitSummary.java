package dev.sluice.log.changes;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.MutableClassToInstanceMap;
import com.google.common.collect.Sets;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.action.Seal;
import dev.sluice.log.history.CommitTimes;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.FileTotals;
import dev.sluice.log.table.DeltaTable;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/**
 * What one pass over a commit tells about its part in the feed.
 *
 * @param growth what its adds and removes come to, taken at their word
 */
record CommitSummary(
        LogFile file,
        long timestamp,
        boolean sealed,
        FileTotals growth,
        Source source,
        Optional<Metadata> metadata,
        Optional<Protocol> protocol) {
    private static final ImmutableSet<ActionKind> KINDS = Sets.immutableEnumSet(
            ActionKind.COMMIT_INFO,
            ActionKind.METADATA,
            ActionKind.PROTOCOL,
            ActionKind.ADD,
            ActionKind.REMOVE,
            ActionKind.CDC);

    /** Where its changed rows are. */
    enum Source {
        NOTHING,
        CHANGE_FILES,
        ADDS,
        ADDS_AND_REMOVES
    }

    static CommitSummary read(DeltaTable table, LogFile file, CommitTimes times) {
        MutableClassToInstanceMap<Action> seen = MutableClassToInstanceMap.create();
        AtomicReference<FileTotals> growth = new AtomicReference<>(FileTotals.EMPTY);
        Optional<Seal> seal = JsonActionReader.readAll(table, file, KINDS, action -> {
            growth.set(growth.get().after(action));
            if (!(action instanceof AddFile add && !add.dataChange())
                    && !(action instanceof RemoveFile remove && !remove.dataChange())) {
                seen.put(action.getClass(), action);
            }
        });
        CommitInfo info = requireNonNullElse(seen.getInstance(CommitInfo.class), CommitInfo.NONE);
        return new CommitSummary(
                file,
                times.of(new LoggedCommit(file.version(), info)),
                seal.isPresent(),
                growth.get(),
                source(seen.keySet(), info),
                Optional.ofNullable(seen.getInstance(Metadata.class)),
                Optional.ofNullable(seen.getInstance(Protocol.class)));
    }

    private static Source source(Set<Class<? extends Action>> kinds, CommitInfo info) {
        if (kinds.contains(ChangeFile.class)) {
            return Source.CHANGE_FILES;
        }
        if (isEmptyMerge(info)) {
            return Source.NOTHING;
        }
        if (kinds.contains(RemoveFile.class)) {
            return Source.ADDS_AND_REMOVES;
        }
        return kinds.contains(AddFile.class) ? Source.ADDS : Source.NOTHING;
    }

    /** Spark's merge can rewrite files and change no row, and only its metrics say so. */
    private static boolean isEmptyMerge(CommitInfo info) {
        Map<String, String> metrics = info.textMap("operationMetrics").orElse(Map.of());
        return info.text("operation").filter("MERGE"::equals).isPresent()
                && Stream.of("numTargetRowsInserted", "numTargetRowsUpdated", "numTargetRowsDeleted")
                        .allMatch(metric -> "0".equals(metrics.get(metric)));
    }

    long version() {
        return file.version();
    }

    boolean redefinesTable() {
        return metadata.isPresent() || protocol.isPresent();
    }
}
