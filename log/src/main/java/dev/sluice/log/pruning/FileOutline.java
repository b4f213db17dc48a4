package dev.sluice.log.pruning;

import dev.sluice.log.bounds.ColumnBounds;
import java.util.List;
import java.util.Map;

/** What is known of some files, or groups of files, before their entries are read. */
public interface FileOutline {
    /** By position, for those of the data and partition columns of which anything is known. */
    Map<FileColumn, ColumnBounds> bounds(List<FileColumn> columns);
}
