package dev.sluice.optimizeprocedure.compaction;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.optimizeprocedure.clustering.LiquidClustering;
import dev.sluice.optimizeprocedure.compaction.Goal.Scope;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Decides which files of a partition a goal takes. Files are judged by kind, so that a decision needs no list of them. */
final class SelectionRules {
    /** Routine work purges a file once more than one row in so many is deleted. */
    private static final int PURGE_RATIO = 20;

    private final Goal goal;
    private final String arrangement;
    private final Optional<Predicate<AddFile>> taggedWithKeys;

    /**
     * All that the rules ask of a file.
     *
     * @param batch the rewrite that made it, if that one had this goal
     */
    record Kind(Optional<String> batch, boolean purge) {}

    record Totals(long files, long bytes) {
        static final Totals NONE = new Totals(0, 0);

        Totals plus(Totals other) {
            return new Totals(files + other.files, bytes + other.bytes);
        }
    }

    SelectionRules(TableHeader header, Goal goal) {
        this.goal = goal;
        this.arrangement = goal.arrangement().fingerprint();
        this.taggedWithKeys = LiquidClustering.of(header).map(LiquidClustering::taggedWithKeys);
    }

    boolean isClustered() {
        return taggedWithKeys.isPresent();
    }

    /** A first look, which needs only what a snapshot has at hand. */
    boolean mayTake(FileChunk files, int position) {
        return files.size(position) <= goal.smallBytes()
                || needsPurge(files, position)
                || goal.scope() == Scope.FULL
                || (isClustered() && goal.scope() == Scope.DUE);
    }

    /** Empty for a file that stays whatever the others are. */
    Optional<Kind> kind(FileChunk files, int position, AddFile file) {
        boolean purge = needsPurge(files, position);
        Optional<RunMark> mark = RunMark.of(file);
        if (isClustered()) {
            // The mark outlives the renaming of a key, which the tags do not.
            boolean current = mark.map(own -> own.arrangement().equals(arrangement))
                    .orElseGet(() -> taggedWithKeys.orElseThrow().test(file));
            return LiquidClustering.belongsToAnother(file)
                    ? Optional.empty()
                    : Optional.of(new Kind(LiquidClustering.cube(file).filter(_ -> current), purge));
        }
        Optional<String> batch = mark.filter(own -> own.targetBytes() == goal.targetBytes()
                        && own.arrangement().equals(arrangement))
                .map(RunMark::run);
        boolean packed = packs() && !purge && batch.isPresent() && file.size() >= goal.targetBytes() / 2;
        return packed ? Optional.empty() : Optional.of(new Kind(batch, purge));
    }

    /** The kinds to rewrite, of those that a partition has. */
    Set<Kind> choose(Map<Kind, Totals> partition) {
        if (goal.scope() == Scope.FULL) {
            return partition.keySet();
        }
        Map<Kind, Totals> taken = isClustered() ? withoutLargeCubes(partition) : partition;
        return isWorthwhile(taken) ? taken.keySet() : Set.of();
    }

    private Map<Kind, Totals> withoutLargeCubes(Map<Kind, Totals> partition) {
        Map<Optional<String>, Long> cubeBytes = new HashMap<>();
        partition.forEach((kind, totals) -> cubeBytes.merge(kind.batch(), totals.bytes(), Long::sum));
        return Maps.filterKeys(
                partition,
                kind -> kind.purge() || kind.batch().isEmpty() || cubeBytes.get(kind.batch()) <= goal.smallBytes());
    }

    private boolean isWorthwhile(Map<Kind, Totals> taken) {
        if (taken.keySet().stream().anyMatch(Kind::purge)) {
            return true;
        }
        if (taken.isEmpty()
                || (taken.size() == 1
                        && Iterables.getOnlyElement(taken.keySet()).batch().isPresent())) {
            return false;
        }
        Totals totals = taken.values().stream().reduce(Totals.NONE, Totals::plus);
        return switch (goal.scope()) {
            case AFTER_WRITE, ROUTINE -> totals.files() >= goal.minFiles();
            case DUE -> totals.files() >= goal.minFiles() || isClustered() || totals.bytes() / 2 >= goal.targetBytes();
            case REARRANGE, FULL -> true;
        };
    }

    private boolean packs() {
        return goal.scope() != Scope.REARRANGE && goal.scope() != Scope.FULL;
    }

    private boolean needsPurge(FileChunk files, int position) {
        long deleted = files.deletedRowCount(position);
        return switch (goal.scope()) {
            case AFTER_WRITE -> false;
            case ROUTINE -> deleted > files.rowCount(position).orElse(0) / PURGE_RATIO;
            case DUE, REARRANGE, FULL -> deleted > 0;
        };
    }
}
