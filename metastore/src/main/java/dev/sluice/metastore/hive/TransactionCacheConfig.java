package dev.sluice.metastore.hive;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.configuration.LegacyConfig;
import jakarta.validation.constraints.Min;

/** What one transaction remembers of the metastore. */
public final class TransactionCacheConfig {
    private long maximumSize = 1000;

    @Min(1)
    public long getMaximumSize() {
        return maximumSize;
    }

    @Config("delta.per-transaction-metastore-cache-maximum-size")
    @LegacyConfig("hive.per-transaction-metastore-cache-maximum-size")
    @ConfigDescription("Metastore entries that one transaction remembers")
    public void setMaximumSize(long value) {
        maximumSize = value;
    }
}
