package dev.sluice.log.transaction;

import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.RowFilter;
import java.util.Optional;

/**
 * What one scan of a table may have depended on.
 *
 * @param rows which rows of the selected files; empty if it also matters which file holds a row
 */
public record Read(FilePruner files, Optional<RowFilter> rows) {
    public static Read ofFiles(FilePruner files) {
        return new Read(files, Optional.empty());
    }

    /** For a filter on partitions, which holds for all rows of a file or for none. */
    public static Read ofAllRows(FilePruner files) {
        return new Read(files, Optional.of(RowFilter.ALL));
    }
}
