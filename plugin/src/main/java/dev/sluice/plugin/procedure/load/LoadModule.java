package dev.sluice.plugin.procedure.load;

import dev.sluice.plugin.procedure.ProcedureModule;

public final class LoadModule extends ProcedureModule {
    @Override
    protected void configure() {
        add(ConvertToDelta.class, LoadSources.class, SourceArguments.class);
        add(CopyInto.class, LoadColumns.class, LoadCommits.class);
        add(ReadFilesFunction.class, FileScans.class);
    }
}
