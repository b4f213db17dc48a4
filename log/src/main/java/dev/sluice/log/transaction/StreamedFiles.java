package dev.sluice.log.transaction;

import dev.sluice.log.action.AddFile;
import java.util.List;
import java.util.function.Consumer;

/** Files for a table's first version, too many to hold in memory. */
public interface StreamedFiles {
    /** Passes on every file once, in batches, from any number of threads. */
    void forEachBatch(Consumer<List<AddFile>> consumer);
}
