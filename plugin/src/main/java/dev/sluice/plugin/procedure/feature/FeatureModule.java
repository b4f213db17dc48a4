package dev.sluice.plugin.procedure.feature;

import dev.sluice.plugin.procedure.ProcedureModule;

public final class FeatureModule extends ProcedureModule {
    @Override
    protected void configure() {
        add(DropFeature.class, Downgrades.class);
    }
}
