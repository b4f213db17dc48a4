package dev.sluice.plugin.metadata;

import com.google.inject.Binder;
import com.google.inject.Module;
import dev.sluice.log.changes.DataCommits;
import dev.sluice.plugin.config.Services;
import dev.sluice.plugin.ddl.MaterializedViews;
import dev.sluice.plugin.read.rewrite.RewriteModule;
import dev.sluice.plugin.view.Freshness;
import dev.sluice.plugin.view.ViewShapes;
import dev.sluice.plugin.write.refresh.RefreshCommits;
import dev.sluice.plugin.write.refresh.RefreshPlanner;

final class MaterializedViewModule implements Module {
    @Override
    public void configure(Binder binder) {
        Services.bind(binder, DataCommits.class, ViewShapes.class, Freshness.class, MaterializedViews.class);
        Services.bind(binder, RefreshPlanner.class, RefreshCommits.class, ViewLookups.class);
        Services.bind(binder, MaterializedViewDispatcher.ViewServices.class);
        binder.install(new RewriteModule());
    }
}
