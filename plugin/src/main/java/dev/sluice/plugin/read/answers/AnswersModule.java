package dev.sluice.plugin.read.answers;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import com.google.inject.multibindings.OptionalBinder;
import dev.sluice.plugin.read.filter.FilterPushdown;
import dev.sluice.plugin.read.scan.ScanPageSources;
import dev.sluice.plugin.read.split.CombiningConfig;
import dev.sluice.plugin.read.split.CombiningProperties;
import dev.sluice.plugin.read.split.SplitCutters;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import java.util.List;

public final class AnswersModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {
        configBinder(binder).bindConfig(CombiningConfig.class);
        for (Class<?> service : List.of(Answers.class, AnswerPlans.class, FilterPushdown.class, SplitCutters.class)) {
            binder.bind(service).in(Scopes.SINGLETON);
        }
        OptionalBinder.newOptionalBinder(binder, ConnectorPageSourceProvider.class)
                .setBinding()
                .to(ScanPageSources.class)
                .in(Scopes.SINGLETON);
        Multibinder.newSetBinder(binder, SessionPropertiesProvider.class)
                .addBinding()
                .to(CombiningProperties.class)
                .in(Scopes.SINGLETON);
    }
}
