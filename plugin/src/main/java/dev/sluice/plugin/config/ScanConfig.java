package dev.sluice.plugin.config;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.airlift.units.MinDataSize;
import jakarta.annotation.Nullable;
import jakarta.validation.constraints.DecimalMax;
import jakarta.validation.constraints.DecimalMin;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import java.util.Optional;

/** How tables are scanned. */
public final class ScanConfig {
    static final int MOST_FILES_PER_SPLIT = 1000;

    private @Nullable Duration dynamicFilteringWaitTimeout;
    private int domainCompactionThreshold = 1000;
    private DataSize maxSplitSize = DataSize.of(128, DataSize.Unit.MEGABYTE);
    private double minimumAssignedSplitWeight = 0.05;
    private boolean projectionPushdownEnabled = true;
    private boolean partitionFilterRequired;
    private boolean statisticsEnabled = true;
    private int maxSplitsPerSecond = Integer.MAX_VALUE;
    private int maxFilesPerSplit = 64;

    /** Four for each of a worker's threads, so that none waits long for the last. */
    private int minSplitsPerWorker = 8 * Runtime.getRuntime().availableProcessors();

    public Optional<Duration> getDynamicFilteringWaitTimeout() {
        return Optional.ofNullable(dynamicFilteringWaitTimeout);
    }

    @Config("delta.dynamic-filtering.wait-timeout")
    @ConfigDescription("How long a scan waits for dynamic filters; by default it follows the table's size")
    public ScanConfig setDynamicFilteringWaitTimeout(Duration value) {
        dynamicFilteringWaitTimeout = value;
        return this;
    }

    @Min(1)
    public int getDomainCompactionThreshold() {
        return domainCompactionThreshold;
    }

    @Config("delta.domain-compaction-threshold")
    @ConfigDescription("Ranges kept in a predicate on row groups and pages")
    public ScanConfig setDomainCompactionThreshold(int value) {
        domainCompactionThreshold = value;
        return this;
    }

    @MinDataSize("1B")
    public DataSize getMaxSplitSize() {
        return maxSplitSize;
    }

    @Config("delta.max-split-size")
    @ConfigDescription("Larger files are read in several splits")
    public ScanConfig setMaxSplitSize(DataSize value) {
        maxSplitSize = value;
        return this;
    }

    @DecimalMin(value = "0", inclusive = false)
    @DecimalMax("1")
    public double getMinimumAssignedSplitWeight() {
        return minimumAssignedSplitWeight;
    }

    @Config("delta.minimum-assigned-split-weight")
    @ConfigDescription("The least weight of a small split")
    public ScanConfig setMinimumAssignedSplitWeight(double value) {
        minimumAssignedSplitWeight = value;
        return this;
    }

    public boolean isProjectionPushdownEnabled() {
        return projectionPushdownEnabled;
    }

    @Config("delta.projection-pushdown-enabled")
    @ConfigDescription("Read only the needed fields of a row")
    public ScanConfig setProjectionPushdownEnabled(boolean value) {
        projectionPushdownEnabled = value;
        return this;
    }

    public boolean isPartitionFilterRequired() {
        return partitionFilterRequired;
    }

    @Config("delta.query-partition-filter-required")
    @ConfigDescription("Refuse a scan of a partitioned table without a filter on a partition column")
    public ScanConfig setPartitionFilterRequired(boolean value) {
        partitionFilterRequired = value;
        return this;
    }

    public boolean isStatisticsEnabled() {
        return statisticsEnabled;
    }

    @Config("delta.table-statistics-enabled")
    @ConfigDescription("Give statistics to the optimizer")
    public ScanConfig setStatisticsEnabled(boolean value) {
        statisticsEnabled = value;
        return this;
    }

    @Min(1)
    @Max(MOST_FILES_PER_SPLIT)
    public int getMaxFilesPerSplit() {
        return maxFilesPerSplit;
    }

    @Config("delta.max-files-per-split")
    @ConfigDescription("How many tiny files one split may read; 1 combines none")
    public ScanConfig setMaxFilesPerSplit(int value) {
        maxFilesPerSplit = value;
        return this;
    }

    @Min(1)
    public int getMinSplitsPerWorker() {
        return minSplitsPerWorker;
    }

    @Config("delta.min-splits-per-worker")
    @ConfigDescription("Tiny files are combined only so far as leaves each worker this many splits")
    public ScanConfig setMinSplitsPerWorker(int value) {
        minSplitsPerWorker = value;
        return this;
    }

    @Min(1)
    public int getMaxSplitsPerSecond() {
        return maxSplitsPerSecond;
    }

    @Config("delta.max-splits-per-second")
    @ConfigDescription("The rate at which one scan hands out splits")
    public ScanConfig setMaxSplitsPerSecond(int value) {
        maxSplitsPerSecond = value;
        return this;
    }
}
