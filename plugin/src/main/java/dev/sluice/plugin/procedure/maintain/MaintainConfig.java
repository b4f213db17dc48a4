package dev.sluice.plugin.procedure.maintain;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;

public final class MaintainConfig {
    private DataSize maxCompactionSize = DataSize.of(4, DataSize.Unit.GIGABYTE);

    public DataSize getMaxCompactionSize() {
        return maxCompactionSize;
    }

    @Config("delta.maintain.max-compaction-size")
    @ConfigDescription("The most data of one table that one run of maintain rewrites")
    public MaintainConfig setMaxCompactionSize(DataSize value) {
        maxCompactionSize = value;
        return this;
    }
}
