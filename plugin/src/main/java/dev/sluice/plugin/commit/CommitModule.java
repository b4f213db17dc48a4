package dev.sluice.plugin.commit;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import com.google.inject.multibindings.Multibinder;
import com.google.inject.multibindings.ProvidesIntoSet;
import dev.sluice.log.background.AlarmClock;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.checkpoint.CheckpointScheduler;
import dev.sluice.log.checkpoint.Checkpoints;
import dev.sluice.log.cleanup.LogCleanup;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.managed.ManagedLogs;
import dev.sluice.log.manifest.write.SymlinkManifests;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.table.StoreGuard;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.config.Services;
import dev.sluice.plugin.config.WriteConfig;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.spi.NodeVersion;
import org.weakref.jmx.guice.ExportBinder;

/** Committing, and the work that follows a commit. */
public final class CommitModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {
        configBinder(binder).bindConfig(CommitConfig.class);
        binder.bind(StoreGuard.class)
                .toInstance(new StoreGuard(
                        buildConfigObject(CommitConfig.class).isConditionalWrites(),
                        HadoopClients.unsafeSchemes(getProperties())));
        binder.bind(AlarmClock.class).toInstance(AlarmClock.SYSTEM);
        Services.bind(binder, Leftovers.class, TableTransactions.class, CatalogStatistics.class);
        Services.bind(binder, CommitSessionProperties.class);

        ExportBinder.newExporter(binder).export(CatalogStatistics.class).withGeneratedName();
    }

    public static void bindHook(Binder binder, Class<? extends StatementHook> hook) {
        Multibinder.newSetBinder(binder, StatementHook.class).addBinding().to(hook);
    }

    @Provides
    @Singleton
    static BackgroundWork backgroundWork(AlarmClock clock, CatalogThreads threads) {
        return new BackgroundWork(clock, threads.background(), threads.executor());
    }

    @Provides
    @Singleton
    static ManagedLogs managedLogs(StoreGuard guard, BackgroundWork background) {
        return new ManagedLogs(guard, background);
    }

    @Provides
    @Singleton
    static CheckpointScheduler checkpointScheduler(
            Snapshots snapshots,
            TypeMapping types,
            WriteConfig config,
            NodeVersion version,
            BackgroundWork background,
            Parallel parallel) {
        Checkpoints checkpoints =
                new Checkpoints(types.exact(), config.isCheckpointRowStatistics(), version.toString());
        return new CheckpointScheduler(
                snapshots, checkpoints, new LogCleanup(parallel), background, config.getCheckpointInterval());
    }

    @ProvidesIntoSet
    static StatementHook checkpoints(CheckpointScheduler checkpoints) {
        return (_, _, commit) -> checkpoints.committed(commit);
    }

    @ProvidesIntoSet
    static StatementHook symlinkManifests(Snapshots snapshots, Parallel parallel, BackgroundWork background) {
        SymlinkManifests manifests = new SymlinkManifests(snapshots, parallel, background.failures());
        return (_, _, commit) -> manifests.committed(commit);
    }
}
