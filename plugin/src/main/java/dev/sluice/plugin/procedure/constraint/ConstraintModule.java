package dev.sluice.plugin.procedure.constraint;

import dev.sluice.plugin.procedure.ProcedureModule;
import dev.sluice.plugin.write.rules.ZoneCheck;

public final class ConstraintModule extends ProcedureModule {
    @Override
    protected void configure() {
        add(AddConstraint.class, DropConstraint.class, ZoneCheck.class);
    }
}
