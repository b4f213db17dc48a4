package dev.sluice.plugin.procedure.vacuum;

import dev.sluice.plugin.procedure.ProcedureModule;

public final class VacuumModule extends ProcedureModule {
    @Override
    protected void configure() {
        add(VacuumProcedure.class, VacuumCandidates.class, Vacuums.class);
    }
}
