package dev.sluice.plugin.procedure.clone;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.Duration;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotNull;

public final class CloneConfig {
    private int copyThreads = 8;
    private boolean allowUnprotected;
    private Duration recheckInterval = Duration.ZERO;

    @Min(1)
    public int getCopyThreads() {
        return copyThreads;
    }

    @Config("delta.clone.copy-threads")
    @ConfigDescription("How many files a deep clone copies at once on the coordinator")
    public CloneConfig setCopyThreads(int copyThreads) {
        this.copyThreads = copyThreads;
        return this;
    }

    @NotNull
    public Duration getRecheckInterval() {
        return recheckInterval;
    }

    @Config("delta.clone.recheck-interval")
    @ConfigDescription("How long vacuums and drops trust that a table which was no shallow clone has not become one")
    public CloneConfig setRecheckInterval(Duration recheckInterval) {
        this.recheckInterval = recheckInterval;
        return this;
    }

    public boolean isAllowUnprotected() {
        return allowUnprotected;
    }

    @Config("delta.clone.allow-unprotected")
    @ConfigDescription("Allow a shallow clone of a read-only table, whose vacuums cannot know of it")
    public CloneConfig setAllowUnprotected(boolean allowUnprotected) {
        this.allowUnprotected = allowUnprotected;
        return this;
    }
}
