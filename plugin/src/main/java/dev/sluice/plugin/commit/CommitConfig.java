package dev.sluice.plugin.commit;

import dev.sluice.log.table.StoreGuard;
import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;

/** How commits are published. */
public final class CommitConfig {
    private boolean conditionalWrites = true;

    public boolean isConditionalWrites() {
        return conditionalWrites;
    }

    @Config(StoreGuard.CONDITIONAL_WRITES)
    @ConfigDescription("False asks for lock files, which Sluice does not use, and so makes tables on S3 read-only")
    public void setConditionalWrites(boolean value) {
        conditionalWrites = value;
    }
}
