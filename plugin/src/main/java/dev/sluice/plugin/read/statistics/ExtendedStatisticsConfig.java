package dev.sluice.plugin.read.statistics;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;

public final class ExtendedStatisticsConfig {
    private boolean enabled = true;
    private boolean collectOnWrite = true;

    public boolean isEnabled() {
        return enabled;
    }

    @Config("delta.extended-statistics.enabled")
    @ConfigDescription("Allow ANALYZE, and give distinct-value counts and data sizes to the optimizer")
    public void setEnabled(boolean value) {
        enabled = value;
    }

    public boolean isCollectOnWrite() {
        return collectOnWrite;
    }

    @Config("delta.extended-statistics.collect-on-write")
    @ConfigDescription("Keep distinct-value counts and data sizes up to date in INSERT and CREATE TABLE AS")
    public void setCollectOnWrite(boolean value) {
        collectOnWrite = value;
    }
}
