package dev.sluice.plugin.procedure.optimize;

import static io.airlift.configuration.ConfigBinder.configBinder;

import dev.sluice.datafile.sort.FileLayout;
import dev.sluice.log.deletionvector.RecentVectors;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.plugin.commit.CommitModule;
import dev.sluice.plugin.commit.Reconcilers;
import dev.sluice.plugin.config.OptimizeConfig;
import dev.sluice.plugin.config.SortProperties;
import dev.sluice.plugin.procedure.ProcedureModule;
import org.weakref.jmx.guice.ExportBinder;

public final class OptimizeModule extends ProcedureModule {
    @Override
    protected void configure() {
        configBinder(binder()).bindConfig(OptimizeConfig.class);
        add(OptimizeProcedure.class, AutoCompaction.class, SortProperties.class);
        add(Workbenches.class, RewritePlaces.class, RewriteCommits.class, Compactions.class, StagedRewrites.class);
        add(Races.class, RecentVectors.class);
        bind(Reconcilers.class).to(Races.class);
        add(new ClusteredBy());
        add(new SortedBy());
        add(new SwitchSetting(
                "optimize_write",
                FileLayout.OPTIMIZE_WRITE,
                "Bring the rows of a partition together, so that a write makes few files"));
        add(new SwitchSetting(
                "auto_compact", TableConfiguration.AUTO_COMPACT, "Pack small files in the background after a write"));
        CommitModule.bindHook(binder(), AutoCompaction.class);
        // Monitors know the bean by this domain, whatever its package.
        ExportBinder.newExporter(binder())
                .export(AutoCompaction.class)
                .as(names -> names.generatedNameOf(AutoCompaction.class).replace(".procedure.optimize:", ".optimize:"));
    }
}
