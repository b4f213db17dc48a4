package dev.sluice.plugin.procedure.vacuum;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.Duration;
import jakarta.validation.constraints.NotNull;
import java.util.concurrent.TimeUnit;

public final class VacuumConfig {
    private Duration minRetention = new Duration(7, TimeUnit.DAYS);

    @NotNull
    public Duration getMinRetention() {
        return minRetention;
    }

    @Config("delta.vacuum.min-retention")
    @ConfigDescription("The shortest retention that vacuum accepts")
    public VacuumConfig setMinRetention(Duration minRetention) {
        this.minRetention = minRetention;
        return this;
    }
}
