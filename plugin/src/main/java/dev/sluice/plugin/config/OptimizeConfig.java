package dev.sluice.plugin.config;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import io.airlift.units.MinDataSize;
import jakarta.validation.constraints.Min;
import java.nio.file.Path;

/** What sorting, optimize and auto compaction may use on a node. */
public final class OptimizeConfig {
    /** A writer buffers a row group and may sort besides. */
    private static final long HEAP_PER_WRITER = 1L << 30;

    private DataSize sortBufferSize = DataSize.of(64, DataSize.Unit.MEGABYTE);
    private Path sortSpillPath = Path.of(System.getProperty("java.io.tmpdir"));
    private int maxRewriters = Math.clamp(
            Runtime.getRuntime().maxMemory() / HEAP_PER_WRITER,
            1,
            Runtime.getRuntime().availableProcessors());
    private int autoCompactionMinFiles = 50;
    private int autoCompactionThreads = 1;
    private DataSize autoCompactionMaxSize = DataSize.of(1, DataSize.Unit.GIGABYTE);
    private DataSize autoCompactionTargetFileSize = DataSize.of(128, DataSize.Unit.MEGABYTE);

    @MinDataSize(SortProperties.MIN_SORT_BUFFER)
    public DataSize getSortBufferSize() {
        return sortBufferSize;
    }

    @Config("delta.writer-sort-buffer-size")
    @ConfigDescription("Rows that one writer sorts in memory before it spills them")
    public void setSortBufferSize(DataSize value) {
        sortBufferSize = value;
    }

    public Path getSortSpillPath() {
        return sortSpillPath;
    }

    @Config("delta.writer-sort-spill-path")
    @ConfigDescription("Local directory for the rows that a sort spills")
    public void setSortSpillPath(Path value) {
        sortSpillPath = value;
    }

    @Min(1)
    public int getMaxRewriters() {
        return maxRewriters;
    }

    @Config("delta.optimize.max-tasks-per-node")
    @ConfigDescription("Groups of files that one worker rewrites at once")
    public void setMaxRewriters(int value) {
        maxRewriters = value;
    }

    @Min(2)
    public int getAutoCompactionMinFiles() {
        return autoCompactionMinFiles;
    }

    @Config("delta.auto-compaction.min-files")
    @ConfigDescription("Small files that a partition needs before a write has them compacted")
    public void setAutoCompactionMinFiles(int value) {
        autoCompactionMinFiles = value;
    }

    @Min(1)
    public int getAutoCompactionThreads() {
        return autoCompactionThreads;
    }

    @Config("delta.auto-compaction.threads")
    @ConfigDescription("Tables that the coordinator compacts at once")
    public void setAutoCompactionThreads(int value) {
        autoCompactionThreads = value;
    }

    public DataSize getAutoCompactionMaxSize() {
        return autoCompactionMaxSize;
    }

    @Config("delta.auto-compaction.max-size")
    @ConfigDescription("The most that one auto compaction rewrites")
    public void setAutoCompactionMaxSize(DataSize value) {
        autoCompactionMaxSize = value;
    }

    @MinDataSize("1kB")
    public DataSize getAutoCompactionTargetFileSize() {
        return autoCompactionTargetFileSize;
    }

    @Config("delta.auto-compaction.target-file-size")
    @ConfigDescription("Size of the files that auto compaction writes, unless the table's target is lower")
    public void setAutoCompactionTargetFileSize(DataSize value) {
        autoCompactionTargetFileSize = value;
    }
}
