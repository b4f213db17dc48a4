package dev.sluice.optimizeprocedure.index;

import com.google.common.collect.ImmutableList;
import dev.sluice.datafile.index.IndexDefinition;
import java.util.List;
import java.util.OptionalLong;

/** Files that lack the same indexes, and that get their segments together. */
public record IndexBatch(List<IndexDefinition> indexes, List<File> files) {
    /** @param path as the log spells it */
    public record File(String path, long size, long modificationTime, OptionalLong rowCount) {}

    public IndexBatch {
        indexes = ImmutableList.copyOf(indexes);
        files = ImmutableList.copyOf(files);
    }

    public long bytes() {
        return files.stream().mapToLong(File::size).sum();
    }
}
