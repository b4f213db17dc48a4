package dev.sluice.optimizeprocedure.race;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Lists;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.Reconciler;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.WinningCommit;
import dev.sluice.optimizeprocedure.compaction.Goal;
import dev.sluice.optimizeprocedure.compaction.Partition;
import dev.sluice.optimizeprocedure.compaction.Rewrite;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import dev.sluice.optimizeprocedure.staged.NetChanges;
import dev.sluice.optimizeprocedure.staged.RowOrigins;
import io.trino.filesystem.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * For a loser that changes rows. If no winner ended or added a row that it read, it would do just the same after them. Only
 * the rows that it ends must then be named anew, in the entries that hold them now.
 */
final class RowChangeReconciler implements Reconciler {
    private static final long MAX_BYTES_FOR_CHANGE_FILES = 1L << 30;

    private final Race race;
    private final StagedOperation loser;
    private final ReadRows reads;
    private final Entries entries;
    /** By their paths' keys, as are the fields below: the files that the loser removes or gives a new vector. */
    private final Set<String> changed = new HashSet<>();

    private final Map<String, AddFile> ownEntries = new HashMap<>();
    /** Those that a winner has replaced, so that the loser's actions on them are void. */
    private final Set<String> overtaken = new HashSet<>();
    /** The rows that the loser ended in those, where they are now. */
    private final Map<String, FileRows> toEnd = new LinkedHashMap<>();
    /** Blind appends that count as having come after the loser. */
    private final List<Entries.Step> postponed = new ArrayList<>();

    private Optional<WinningCommit> lastMove = Optional.empty();
    private List<ChangeFile> changeFiles = List.of();

    RowChangeReconciler(Race race, StagedOperation loser, ReadRows reads) {
        this.race = race;
        this.loser = loser;
        this.reads = reads;
        this.entries = new Entries(race.read());
        loser.actions(RemoveFile.class).forEach(file -> changed.add(LogPaths.key(file.path())));
        loser.actions(AddFile.class).forEach(file -> ownEntries.put(LogPaths.key(file.path()), file));
    }

    @Override
    public void follow(List<WinningCommit> winners) {
        for (Entries.Step step : entries.follow(winners)) {
            try {
                follow(step);
            } catch (TooMuchWorkException e) {
                throw e.asConflict(step.winner());
            }
        }
    }

    private void follow(Entries.Step step) {
        WinningCommit winner = step.winner();
        for (AddFile file : step.added()) {
            if (endsRowsOf(LogPaths.key(file.path()))) {
                throw winner.conflict("changed the same file, " + file.path());
            }
        }
        boolean moves = !winner.changesData();
        List<Entries.Replacement> emptied = new ArrayList<>();
        for (Entries.Replacement file : step.replaced()) {
            if (moves && file.after().isEmpty()) {
                emptied.add(file);
            } else {
                replace(winner, file);
            }
        }
        if (moves) {
            move(step, emptied);
        } else if (winner.mayComeLater() && step.replaced().isEmpty()) {
            postponed.add(step);
        } else {
            // This winner comes before the loser, and so do the rows that it may have read.
            postponed.forEach(this::checkAdded);
            postponed.clear();
            checkAdded(step);
        }
    }

    private boolean endsRowsOf(String key) {
        return toEnd.containsKey(key) || (changed.contains(key) && !overtaken.contains(key));
    }

    /** Takes the rows that the loser ends out of an entry that is no longer live. */
    private FileRows takeRows(Entries.Replacement file) {
        if (toEnd.containsKey(file.key())) {
            return toEnd.remove(file.key());
        }
        overtaken.add(file.key());
        DeletionVector left = liveRows(Optional.ofNullable(ownEntries.get(file.key())));
        return new FileRows(file.before(), race.live(file.before()).rows().minus(left));
    }

    private DeletionVector liveRows(Optional<AddFile> entry) {
        return entry.map(file -> race.live(file).rows()).orElse(DeletionVector.EMPTY);
    }

    private void replace(WinningCommit winner, Entries.Replacement file) {
        boolean ours = endsRowsOf(file.key());
        if (!ours
                && !reads.mayBeIn(file.before())
                && file.after().filter(reads::mayBeIn).isEmpty()) {
            return;
        }
        String path = file.before().path();
        DeletionVector before = race.live(file.before()).rows();
        DeletionVector after = liveRows(file.after());
        DeletionVector ended = before.minus(after);
        if (!after.minus(before).isEmpty()) {
            throw winner.conflict("brought deleted rows back, in " + path);
        }
        if (ours) {
            DeletionVector rows = takeRows(file).rows();
            if (!rows.intersection(ended).isEmpty()) {
                throw winner.conflict("changed the same row, in " + path);
            }
            file.after().ifPresent(entry -> toEnd.put(file.key(), new FileRows(entry, rows)));
        }
        if (reads.includeAnyOf(new FileRows(file.before(), ended))) {
            throw winner.conflict("changed a row that this transaction read, in " + path);
        }
    }

    private void checkAdded(Entries.Step step) {
        for (AddFile file : step.added()) {
            if (file.dataChange() && reads.mayBeIn(file) && reads.includeAnyOf(race.live(file))) {
                throw step.winner().conflict("added rows that this transaction would have read, in " + file.path());
            }
        }
    }

    private void move(Entries.Step step, List<Entries.Replacement> emptied) {
        Map<Partition, List<AddFile>> targets = step.added().stream().collect(groupingBy(race::partition));
        emptied.stream()
                .collect(groupingBy(file -> race.partition(file.before())))
                .forEach((partition, files) -> move(step.winner(), files, targets.getOrDefault(partition, List.of())));
    }

    private void move(WinningCommit winner, List<Entries.Replacement> sources, List<AddFile> targets) {
        List<FileRows> rows = new ArrayList<>();
        for (Entries.Replacement file : sources) {
            if (endsRowsOf(file.key())) {
                rows.add(takeRows(file));
            }
        }
        if (rows.isEmpty()) {
            return;
        }
        Optional<List<FileRows>> found = liveCount(Lists.transform(sources, Entries.Replacement::before))
                        == liveCount(targets)
                ? MovedRows.find(race, rows, targets.stream().map(race::live).toList(), reads::narrow)
                : Optional.empty();
        found.orElseThrow(() -> winner.conflict("rewrote the same file, and its rows were not found again: "
                        + rows.getFirst().file().path()))
                .forEach(moved -> toEnd.put(moved.key(), moved));
        lastMove = Optional.of(winner);
    }

    private long liveCount(List<AddFile> files) {
        return files.stream().mapToLong(race::liveCount).sum();
    }

    @Override
    public StagedOperation rebase(Consumer<List<Location>> own) {
        List<Action> actions = new ArrayList<>(loser.actions());
        actions.removeIf(action -> (action instanceof RemoveFile file && overtaken.contains(LogPaths.key(file.path())))
                || (action instanceof AddFile entry && overtaken.contains(LogPaths.key(entry.path()))));
        long now = race.now();
        toEnd.values().forEach(rows -> actions.add(rows.file().remove(now, true)));
        actions.addAll(race.without(toEnd.values(), own));
        StagedOperation rebased = loser.withActions(actions);
        // Whole files told the loser's changes, until a compaction put their rows among others.
        if (changeFiles.isEmpty()
                && lastMove.isPresent()
                && !loser.has(ChangeFile.class)
                && rebased.addsVectors()
                && race.read().header().configuration().isEnabled(TableConfiguration.CHANGE_DATA_FEED)) {
            changeFiles = writeChangeFiles(rebased, lastMove.get());
            own.accept(changeFiles.stream()
                    .map(file -> race.read().storage().resolve(file.path()))
                    .toList());
        }
        actions.addAll(changeFiles);
        return loser.withActions(actions);
    }

    private List<ChangeFile> writeChangeFiles(StagedOperation rebased, WinningCommit move) {
        List<AddFile> inserted = loser.actions(AddFile.class).toList();
        long bytes = inserted.stream().mapToLong(AddFile::size).sum()
                + loser.actions(RemoveFile.class)
                        .mapToLong(file -> file.size().orElseThrow())
                        .sum();
        if (bytes > MAX_BYTES_FOR_CHANGE_FILES) {
            throw new TooMuchWorkException().asConflict(move);
        }
        TableHeader header = race.read().header();
        Workbench bench = race.bench();
        RowOrigins origins = new RowOrigins(header);
        origins.add(StagedOperation.of(Operation.append(), inserted));
        Goal goal =
                Goal.of(header, Goal.Scope.AFTER_WRITE, bench.writerSettings().targetFileBytes());
        return NetChanges.write(bench, Rewrite.of(header, goal).target(), origins, rebased);
    }
}
