package dev.sluice.plugin.read.split;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;

public final class CombiningConfig {
    static final int MOST_FILES_PER_SPLIT = 1000;

    private int maxFilesPerSplit = 64;

    /** Four for each of a worker's threads, so that none waits long for the last. */
    private int minSplitsPerWorker = 8 * Runtime.getRuntime().availableProcessors();

    @Min(1)
    @Max(MOST_FILES_PER_SPLIT)
    public int getMaxFilesPerSplit() {
        return maxFilesPerSplit;
    }

    @Config("delta.max-files-per-split")
    @ConfigDescription("How many tiny files one split may read; 1 combines none")
    public CombiningConfig setMaxFilesPerSplit(int value) {
        maxFilesPerSplit = value;
        return this;
    }

    @Min(1)
    public int getMinSplitsPerWorker() {
        return minSplitsPerWorker;
    }

    @Config("delta.min-splits-per-worker")
    @ConfigDescription("Tiny files are combined only so far as leaves each worker this many splits")
    public CombiningConfig setMinSplitsPerWorker(int value) {
        minSplitsPerWorker = value;
        return this;
    }
}
