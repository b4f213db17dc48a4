package dev.sluice.plugin.procedure.load;

import dev.sluice.plugin.procedure.ProcedureModule;

public final class LoadModule extends ProcedureModule {
    @Override
    protected void configure() {
        add(ConvertToDelta.class, CopyInto.class, LoadSources.class, LoadCommits.class);
    }
}
