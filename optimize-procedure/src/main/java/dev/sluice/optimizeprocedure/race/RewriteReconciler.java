package dev.sluice.optimizeprocedure.race;

import static java.util.stream.Collectors.groupingBy;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.log.transaction.Reconciler;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.WinningCommit;
import dev.sluice.optimizeprocedure.compaction.Partition;
import io.trino.filesystem.Location;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** For a loser that moves rows. Those that winners ended in its old files get deletion vectors in its new ones. */
final class RewriteReconciler implements Reconciler {
    private final Race race;
    private final StagedOperation loser;
    private final Entries entries;
    private final Map<Partition, List<AddFile>> written;
    /** By their paths' keys, as is the field below: the old files that are still in the table. */
    private final Map<String, RemoveFile> removes = new LinkedHashMap<>();

    private final Map<String, FileRows> toEnd = new LinkedHashMap<>();

    RewriteReconciler(Race race, StagedOperation loser) {
        this.race = race;
        this.loser = loser;
        this.entries = new Entries(race.read());
        this.written = loser.actions(AddFile.class).collect(groupingBy(race::partition));
        loser.actions(RemoveFile.class).forEach(file -> removes.put(LogPaths.key(file.path()), file));
    }

    @Override
    public void follow(List<WinningCommit> winners) {
        // Gathered first, so that the new files are searched once for all winners.
        Map<String, FileRows> ended = new LinkedHashMap<>();
        List<WinningCommit> enders = new ArrayList<>();
        for (Entries.Step step : entries.follow(winners)) {
            for (AddFile file : step.added()) {
                if (removes.containsKey(LogPaths.key(file.path()))) {
                    throw step.winner().conflict("changed the same file, " + file.path());
                }
            }
            for (Entries.Replacement file : step.replaced()) {
                if (removes.containsKey(file.key())) {
                    ended.merge(file.key(), replace(step.winner(), file), RewriteReconciler::both);
                    enders.add(step.winner());
                }
            }
        }
        ended.values().stream()
                .collect(groupingBy(rows -> race.partition(rows.file())))
                .forEach((partition, rows) -> end(partition, rows, enders.getLast()));
    }

    /** Returns the rows that the winner ended. */
    private FileRows replace(WinningCommit winner, Entries.Replacement file) {
        DeletionVector before = race.live(file.before()).rows();
        DeletionVector after =
                file.after().map(entry -> race.live(entry).rows()).orElse(DeletionVector.EMPTY);
        if ((file.after().isEmpty() && !winner.changesData())
                || !after.minus(before).isEmpty()) {
            throw winner.conflict("changed the same file, " + file.before().path());
        }
        file.after()
                .ifPresentOrElse(
                        entry -> removes.put(file.key(), entry.remove(race.now(), false)),
                        () -> removes.remove(file.key()));
        return new FileRows(file.before(), before.minus(after));
    }

    private void end(Partition partition, List<FileRows> rows, WinningCommit winner) {
        List<FileRows> places = written.getOrDefault(partition, List.of()).stream()
                .map(race::live)
                .map(all -> toEnd.containsKey(all.key())
                        ? new FileRows(
                                all.file(),
                                all.rows().minus(toEnd.get(all.key()).rows()))
                        : all)
                .toList();
        try {
            MovedRows.find(race, rows, places, UnaryOperator.identity())
                    .orElseThrow(() -> winner.conflict(
                            "changed the same file, " + rows.getFirst().file().path()))
                    .forEach(found -> toEnd.merge(found.key(), found, RewriteReconciler::both));
        } catch (TooMuchWorkException e) {
            throw e.asConflict(winner);
        }
    }

    private static FileRows both(FileRows some, FileRows more) {
        return new FileRows(some.file(), some.rows().union(more.rows()));
    }

    @Override
    public StagedOperation rebase(Consumer<List<Location>> own) {
        List<Action> actions = new ArrayList<>(removes.values());
        loser.actions().stream()
                .filter(action -> !(action instanceof RemoveFile)
                        && !(action instanceof AddFile file && toEnd.containsKey(LogPaths.key(file.path()))))
                .forEach(actions::add);
        race.without(toEnd.values(), own).forEach(file -> actions.add(file.withDataChange(false)));
        return loser.withActions(actions);
    }
}
