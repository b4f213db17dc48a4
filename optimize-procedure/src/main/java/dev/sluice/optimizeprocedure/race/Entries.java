package dev.sluice.optimizeprocedure.race;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.files.FileKeys;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.log.transaction.WinningCommit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Follows the log's entries through the winners of a race. A remove has no statistics, and need not even have a size. */
final class Entries {
    private final Snapshot read;
    /** Of the files that winners have named, by their paths' keys. */
    private final Map<String, AddFile> live = new ConcurrentHashMap<>();

    private final Set<String> named = new HashSet<>();

    /** @param after empty if the file has left the table */
    record Replacement(String key, AddFile before, Optional<AddFile> after) {}

    /** @param added the files that it did not also remove */
    record Step(WinningCommit winner, List<Replacement> replaced, List<AddFile> added) {}

    Entries(Snapshot read) {
        this.read = read;
    }

    List<Step> follow(List<WinningCommit> winners) {
        lookUp(winners);
        List<Step> steps = new ArrayList<>();
        winners.forEach(winner -> steps.add(apply(winner)));
        return steps;
    }

    private void lookUp(List<WinningCommit> winners) {
        FileKeys wanted = new FileKeys();
        boolean any = false;
        for (WinningCommit winner : winners) {
            for (RemoveFile file : winner.removes()) {
                any |= named.add(LogPaths.key(file.path())) && wanted.add(file.path(), Optional.empty());
            }
            winner.adds().forEach(file -> named.add(LogPaths.key(file.path())));
        }
        if (any) {
            read.scanAll(chunk -> {
                int[] positions = chunk.live().stream()
                        .filter(position -> chunk.files().isAmong(wanted, position))
                        .toArray();
                if (positions.length > 0) {
                    Arrays.stream(positions)
                            .mapToObj(chunk.files().actions())
                            .forEach(file -> live.put(LogPaths.key(file.path()), file));
                }
            });
        }
    }

    private Step apply(WinningCommit winner) {
        Map<String, AddFile> added = new LinkedHashMap<>();
        winner.adds().forEach(file -> added.put(LogPaths.key(file.path()), file));
        List<Replacement> replaced = new ArrayList<>();
        for (RemoveFile file : winner.removes()) {
            String key = LogPaths.key(file.path());
            AddFile before = live.remove(key);
            if (before == null || !DeletionVectorDescriptor.areSame(before.deletionVector(), file.deletionVector())) {
                throw winner.conflict("removed a file that was not in the table, " + file.path());
            }
            replaced.add(new Replacement(key, before, Optional.ofNullable(added.get(key))));
        }
        live.putAll(added);
        replaced.forEach(file -> added.remove(file.key()));
        return new Step(winner, replaced, List.copyOf(added.values()));
    }
}
