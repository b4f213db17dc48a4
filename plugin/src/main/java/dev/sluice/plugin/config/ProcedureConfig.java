package dev.sluice.plugin.config;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.Duration;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotNull;

public final class ProcedureConfig {
    private int copyThreads = 8;
    private boolean allowUnprotected;
    private Duration recheckInterval = Duration.ZERO;

    @Min(1)
    public int getCopyThreads() {
        return copyThreads;
    }

    @Config("delta.clone.copy-threads")
    @ConfigDescription("How many files a deep clone copies at once on the coordinator")
    public ProcedureConfig setCopyThreads(int copyThreads) {
        this.copyThreads = copyThreads;
        return this;
    }

    @NotNull
    public Duration getRecheckInterval() {
        return recheckInterval;
    }

    @Config("delta.clone.recheck-interval")
    @ConfigDescription("How long vacuums and drops trust that a table which was no shallow clone has not become one")
    public ProcedureConfig setRecheckInterval(Duration recheckInterval) {
        this.recheckInterval = recheckInterval;
        return this;
    }

    public boolean isAllowUnprotected() {
        return allowUnprotected;
    }

    @Config("delta.clone.allow-unprotected")
    @ConfigDescription("Allow a shallow clone of a read-only table, whose vacuums cannot know of it")
    public ProcedureConfig setAllowUnprotected(boolean allowUnprotected) {
        this.allowUnprotected = allowUnprotected;
        return this;
    }
}
