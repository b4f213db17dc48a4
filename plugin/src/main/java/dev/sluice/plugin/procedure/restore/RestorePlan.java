package dev.sluice.plugin.procedure.restore;

import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.execute.Execution;
import java.util.Optional;

/**
 * A restore whose arguments and rights have been checked.
 *
 * @param readVersion the version that the commit must directly follow
 */
public record RestorePlan(TableEntry table, long readVersion, long version, Optional<String> timestamp)
        implements Execution {
    static final String PROCEDURE = "RESTORE";

    @Override
    public String procedure() {
        return PROCEDURE;
    }
}
