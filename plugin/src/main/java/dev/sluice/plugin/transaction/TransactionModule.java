package dev.sluice.plugin.transaction;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Provides;
import com.google.inject.Scopes;
import com.google.inject.Singleton;
import dev.sluice.log.transaction.StoreGuard;

/** What keeps a write safe around its commit. */
public final class TransactionModule implements Module {
    @Override
    public void configure(Binder binder) {
        configBinder(binder).bindConfig(CommitConfig.class);
        binder.bind(Leftovers.class).in(Scopes.SINGLETON);
    }

    @Provides
    @Singleton
    static StoreGuard storeGuard(CommitConfig config) {
        return new StoreGuard(config.isConditionalWrites());
    }
}
