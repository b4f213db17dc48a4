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
    public void setDynamicFilteringWaitTimeout(Duration value) {
        dynamicFilteringWaitTimeout = value;
    }

    @Min(1)
    public int getDomainCompactionThreshold() {
        return domainCompactionThreshold;
    }

    @Config("delta.domain-compaction-threshold")
    @ConfigDescription("Ranges kept in a predicate on row groups and pages")
    public void setDomainCompactionThreshold(int value) {
        domainCompactionThreshold = value;
    }

    @MinDataSize("1B")
    public DataSize getMaxSplitSize() {
        return maxSplitSize;
    }

    @Config("delta.max-split-size")
    @ConfigDescription("Larger files are read in several splits")
    public void setMaxSplitSize(DataSize value) {
        maxSplitSize = value;
    }

    @DecimalMin(value = "0", inclusive = false)
    @DecimalMax("1")
    public double getMinimumAssignedSplitWeight() {
        return minimumAssignedSplitWeight;
    }

    @Config("delta.minimum-assigned-split-weight")
    @ConfigDescription("The least weight of a small split")
    public void setMinimumAssignedSplitWeight(double value) {
        minimumAssignedSplitWeight = value;
    }

    public boolean isProjectionPushdownEnabled() {
        return projectionPushdownEnabled;
    }

    @Config("delta.projection-pushdown-enabled")
    @ConfigDescription("Read only the needed fields of a row")
    public void setProjectionPushdownEnabled(boolean value) {
        projectionPushdownEnabled = value;
    }

    public boolean isPartitionFilterRequired() {
        return partitionFilterRequired;
    }

    @Config("delta.query-partition-filter-required")
    @ConfigDescription("Refuse a scan of a partitioned table without a filter on a partition column")
    public void setPartitionFilterRequired(boolean value) {
        partitionFilterRequired = value;
    }

    public boolean isStatisticsEnabled() {
        return statisticsEnabled;
    }

    @Config("delta.table-statistics-enabled")
    @ConfigDescription("Give statistics to the optimizer")
    public void setStatisticsEnabled(boolean value) {
        statisticsEnabled = value;
    }

    @Min(1)
    @Max(MOST_FILES_PER_SPLIT)
    public int getMaxFilesPerSplit() {
        return maxFilesPerSplit;
    }

    @Config("delta.max-files-per-split")
    @ConfigDescription("How many tiny files one split may read; 1 combines none")
    public void setMaxFilesPerSplit(int value) {
        maxFilesPerSplit = value;
    }

    @Min(1)
    public int getMinSplitsPerWorker() {
        return minSplitsPerWorker;
    }

    @Config("delta.min-splits-per-worker")
    @ConfigDescription("Tiny files are combined only so far as leaves each worker this many splits")
    public void setMinSplitsPerWorker(int value) {
        minSplitsPerWorker = value;
    }

    @Min(1)
    public int getMaxSplitsPerSecond() {
        return maxSplitsPerSecond;
    }

    @Config("delta.max-splits-per-second")
    @ConfigDescription("The rate at which one scan hands out splits")
    public void setMaxSplitsPerSecond(int value) {
        maxSplitsPerSecond = value;
    }
}
