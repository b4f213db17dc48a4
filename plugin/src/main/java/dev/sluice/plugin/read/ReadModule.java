package dev.sluice.plugin.read;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import dev.sluice.plugin.read.answers.Answers;
import dev.sluice.plugin.read.changes.ChangesModule;
import dev.sluice.plugin.read.filter.FilterPushdown;
import dev.sluice.plugin.read.scan.SluicePageSourceProvider;
import dev.sluice.plugin.read.split.SluiceSplitManager;
import dev.sluice.plugin.read.split.SplitCutters;
import dev.sluice.plugin.read.statistics.StatisticsModule;
import dev.sluice.plugin.read.systemtable.MetadataTables;
import java.util.List;

public final class ReadModule implements Module {
    @Override
    public void configure(Binder binder) {
        for (Class<?> service : List.of(
                FilterPushdown.class,
                Answers.class,
                SplitCutters.class,
                SluiceSplitManager.class,
                MetadataTables.class)) {
            binder.bind(service).in(Scopes.SINGLETON);
        }
        // One for each scan.
        binder.bind(SluicePageSourceProvider.class);
        binder.install(new ChangesModule());
        binder.install(new StatisticsModule());
    }
}
