package dev.sluice.log.transaction;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.RemoveFile;
import java.util.List;

/** A number of files and their size, or a change in those. */
public record LiveFiles(long count, long bytes) {
    public static final LiveFiles NONE = new LiveFiles(0, 0);

    /** For actions in which each remove has its size. */
    static LiveFiles growth(List<Action> actions) {
        return actions.stream()
                .map(action -> switch (action) {
                    case AddFile add -> new LiveFiles(1, add.size());
                    case RemoveFile remove -> new LiveFiles(-1, -remove.size().orElseThrow());
                    default -> NONE;
                })
                .reduce(NONE, LiveFiles::plus);
    }

    public LiveFiles plus(LiveFiles other) {
        return new LiveFiles(count + other.count, bytes + other.bytes);
    }
}
