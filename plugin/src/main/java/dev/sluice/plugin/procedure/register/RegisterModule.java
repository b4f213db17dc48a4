package dev.sluice.plugin.procedure.register;

import dev.sluice.plugin.procedure.ProcedureModule;

public final class RegisterModule extends ProcedureModule {
    @Override
    protected void configure() {
        add(RegisterTable.class, UnregisterTable.class, FlushMetadataCache.class);
    }
}
