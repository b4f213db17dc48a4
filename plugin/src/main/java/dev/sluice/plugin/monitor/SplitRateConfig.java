package dev.sluice.plugin.monitor;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import jakarta.validation.constraints.Min;

/** A brake on scans, for a store that cannot take their full speed. */
public final class SplitRateConfig {
    private int maxSplitsPerSecond = Integer.MAX_VALUE;

    @Min(1)
    public int getMaxSplitsPerSecond() {
        return maxSplitsPerSecond;
    }

    @Config("delta.max-splits-per-second")
    @ConfigDescription("The rate at which one scan hands out splits")
    public SplitRateConfig setMaxSplitsPerSecond(int value) {
        maxSplitsPerSecond = value;
        return this;
    }
}
