package dev.sluice.log.storage;

import dev.sluice.cache.read.CacheView;
import dev.sluice.cache.read.CachedFile;
import dev.sluice.log.error.StorageException;
import io.trino.filesystem.TrinoInputFile;
import java.io.IOException;
import java.util.Optional;

/**
 * The way into the cache for one table's files. Every key holds the table's id, so a table that is re-created in the
 * same place finds nothing of its predecessor; until the id is known, nothing is cached.
 *
 * @param holdsLog whether the log's own files may be cached
 */
public record TableCache(CacheView view, boolean holdsLog, Optional<String> tableId) {
    public static final TableCache NONE = new TableCache(CacheView.NONE, false, Optional.empty());

    public boolean isEnabled() {
        return view.isEnabled();
    }

    TableCache ofTable(String id) {
        return new TableCache(view, holdsLog, Optional.of(id));
    }

    TableCache withoutFills() {
        return new TableCache(view.withoutFills(), holdsLog, tableId);
    }

    /** @param version what tells this content from any other that the name may have within the table */
    public CachedFile open(TrinoInputFile file, String version) throws IOException {
        if (tableId.isEmpty()) {
            return CachedFile.uncached(file);
        }
        return StorageException.request(() -> view.open(file, version + "/" + tableId.get()));
    }

    public boolean holdsLogFiles() {
        return isEnabled() && holdsLog && tableId.isPresent();
    }
}
