package dev.sluice.plugin.procedure.restore;

import dev.sluice.plugin.procedure.ProcedureModule;

public final class RestoreModule extends ProcedureModule {
    @Override
    protected void configure() {
        add(RestoreProcedure.class);
    }
}
