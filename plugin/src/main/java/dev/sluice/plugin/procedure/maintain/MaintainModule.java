package dev.sluice.plugin.procedure.maintain;

import dev.sluice.plugin.procedure.ProcedureModule;

public final class MaintainModule extends ProcedureModule {
    @Override
    protected void configure() {
        add(MaintainProcedure.class, CheckpointProcedure.class, DropExtendedStatistics.class, HealthTable.class);
        add(Maintenance.class, HealthSurvey.class);
    }
}
