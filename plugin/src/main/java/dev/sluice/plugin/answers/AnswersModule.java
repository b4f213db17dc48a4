package dev.sluice.plugin.answers;

import com.google.inject.Binder;
import com.google.inject.Scopes;
import io.airlift.configuration.AbstractConfigurationAwareModule;

public final class AnswersModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {
        binder.bind(Answers.class).in(Scopes.SINGLETON);
    }
}
