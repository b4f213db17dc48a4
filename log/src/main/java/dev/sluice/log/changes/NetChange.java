package dev.sluice.log.changes;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.snapshot.FileTotals;
import dev.sluice.log.snapshot.Snapshot;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongFunction;

/**
 * What turns the rows of one version into those of a later one, with or without a change data feed. Every added row is
 * in the later version, and every removed one was in the earlier. A row that was only copied may be among both.
 *
 * <p>Where only some rows of a file count, it has a deletion vector that hides the others.
 */
public record NetChange(List<AddFile> added, List<AddFile> removed) {
    /**
     * @param rowsBefore the earlier version's number of rows, if that is known. It spares appends a look at that version
     * @param versions gives the earlier version, and those in between
     */
    public static NetChange since(long version, OptionalLong rowsBefore, Snapshot end, LongFunction<Snapshot> versions)
            throws UnknownChangeException {
        return new NetChangeFinder(version, end, versions).find(rowsBefore);
    }

    public List<AddFile> files() {
        return ImmutableList.copyOf(Iterables.concat(added, removed));
    }

    /** Empty if the log does not count them. */
    public OptionalLong rows() {
        return liveRows(files());
    }

    static OptionalLong liveRows(List<AddFile> files) {
        return files.isEmpty()
                ? OptionalLong.of(0)
                : FileTotals.of(consumer -> consumer.accept(new LiveChunk(new FileChunk(files))))
                        .rows();
    }
}
