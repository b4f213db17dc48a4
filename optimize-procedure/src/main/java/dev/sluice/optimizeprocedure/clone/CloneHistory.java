package dev.sluice.optimizeprocedure.clone;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.origin.Origin;
import java.util.NavigableMap;
import java.util.Optional;

/** What a clone's log says of whether anyone has used it. */
public final class CloneHistory {
    private CloneHistory() {}

    /** Each resumed run may have added a commit. */
    public static boolean hasOnlyClones(Snapshot clone) {
        NavigableMap<Long, LogFile> commits =
                clone.table().log().list(0, clone.version()).commits();
        return commits.size() == clone.version() + 1
                && commits.values().stream()
                        .allMatch(file ->
                                info(clone, file).path("operation").asText().equals(OperationKind.CLONE.historyName()));
    }

    /** Whether a run that has not finished may still commit over it. */
    public static boolean isUnused(Snapshot clone, TableFolder folder) {
        return clone.version() == 0
                || (hasOnlyClones(clone)
                        && Origin.read(folder).filter(note -> !note.finished()).isPresent());
    }

    public static boolean isUntouchedCloneOf(Snapshot clone, Snapshot source) {
        return clone.version() == 0
                && Optional.ofNullable(clone.table().log().list(0, 0).commits().get(0L))
                        .map(first -> info(clone, first)
                                .at("/operationParameters/sourceVersion")
                                .asText())
                        .equals(Optional.of(Long.toString(source.version())));
    }

    private static JsonNode info(Snapshot clone, LogFile commit) {
        return LoggedCommit.read(clone.table(), commit).info().json();
    }
}
