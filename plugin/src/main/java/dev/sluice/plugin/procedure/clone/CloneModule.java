package dev.sluice.plugin.procedure.clone;

import dev.sluice.plugin.job.CloneSearch;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.procedure.ProcedureModule;

public final class CloneModule extends ProcedureModule {
    @Override
    protected void configure() {
        add(CloneProcedure.class, CloneSchemaProcedure.class, ForgetClone.class);
        add(ClonePlanner.class, Clones.class, Jobs.class, CloneSearch.class);
    }
}
