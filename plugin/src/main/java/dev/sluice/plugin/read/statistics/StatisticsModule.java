package dev.sluice.plugin.read.statistics;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import dev.sluice.plugin.commit.CommitModule;
import io.trino.plugin.base.session.SessionPropertiesProvider;

public final class StatisticsModule implements Module {
    @Override
    public void configure(Binder binder) {
        configBinder(binder).bindConfig(ExtendedStatisticsConfig.class);
        binder.bind(Statistics.class).in(Scopes.SINGLETON);
        binder.bind(StatisticsFiles.class).in(Scopes.SINGLETON);
        CommitModule.bindHook(binder, StatisticsFiles.class);
        Multibinder.newSetBinder(binder, SessionPropertiesProvider.class)
                .addBinding()
                .to(StatisticsSessionProperties.class)
                .in(Scopes.SINGLETON);
    }
}
