package dev.sluice.plugin.read.statistics;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Module;
import dev.sluice.plugin.commit.CommitModule;
import dev.sluice.plugin.config.Services;

public final class StatisticsModule implements Module {
    @Override
    public void configure(Binder binder) {
        configBinder(binder).bindConfig(ExtendedStatisticsConfig.class);
        Services.bind(binder, Statistics.class, StatisticsFiles.class, StatisticsSessionProperties.class);
        Services.bind(binder, Analysis.class, WrittenStatistics.class);
        CommitModule.bindHook(binder, StatisticsFiles.class);
    }
}
