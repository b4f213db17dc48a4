package dev.sluice.log.table;

import dev.sluice.cache.read.AccessScope;
import dev.sluice.cache.read.CachedFile;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;

/**
 * A table as one reader reaches it. It stands for no version, and making one costs no request.
 *
 * @param clock tells "now" wherever that is written into the table, or compared with a time in it
 */
public record DeltaTable(TableLog log, TableStorage storage, InstantSource clock) {
    /** Stores keep times in whole seconds, and their clocks may disagree with ours. */
    private static final Duration SURELY_SETTLED = Duration.ofMinutes(15);

    /** A table whose folder alone decides what is committed. */
    public static DeltaTable inFolder(TableStorage storage, StoreGuard guard) {
        return new DeltaTable(new FolderLog(storage, guard), storage, InstantSource.system());
    }

    /** The same table, known to have this id, which lets its files be cached. */
    public DeltaTable withId(String tableId) {
        return new DeltaTable(log, storage.ofTable(tableId), clock);
    }

    public Location root() {
        return storage.root();
    }

    public Location logFile(String name) {
        return storage.logFile(name);
    }

    public AccessScope scope() {
        return storage.scope();
    }

    /** Whether a file of this time is too old to be replaced by another that a listing cannot tell from it. */
    public boolean isSettled(long modifiedMillis) {
        return clock.millis() - modifiedMillis > SURELY_SETTLED.toMillis();
    }

    /** Through the cache, if the file is old enough for its size and time to stand for its content. */
    public CachedFile open(LogFile file) throws IOException {
        return storage.cache().holdsLogFiles() && isSettled(file.modifiedMillis())
                ? storage.cache().open(log.open(file.name(), file.size()), file.size() + "@" + file.modifiedMillis())
                : CachedFile.uncached(log.open(file.name()));
    }

    /** Drops a damaged copy from the cache. */
    public void forget(LogFile file) {
        try {
            open(file).forget();
        } catch (IOException _) {
            // This user is refused the file, so no copy of it was used.
        }
    }
}
