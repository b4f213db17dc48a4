package dev.sluice.plugin.procedure.index;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;

/** The memory that the directories of index segments may hold on the coordinator. */
public final class IndexConfig {
    private DataSize maxRetainedSize =
            DataSize.succinctBytes(Runtime.getRuntime().maxMemory() / 20);

    public DataSize getMaxRetainedSize() {
        return maxRetainedSize;
    }

    @Config("delta.index.cache-max-retained-size")
    @ConfigDescription(
            "Cap on the held directories of index segments; a query uses the segments that fit in half of it")
    public IndexConfig setMaxRetainedSize(DataSize value) {
        maxRetainedSize = value;
        return this;
    }
}
