package dev.sluice.plugin.procedure.constraint;

import dev.sluice.plugin.procedure.ProcedureModule;

public final class ConstraintModule extends ProcedureModule {
    @Override
    protected void configure() {
        add(AddConstraint.class, DropConstraint.class);
    }
}
