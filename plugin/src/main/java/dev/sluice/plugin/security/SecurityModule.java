package dev.sluice.plugin.security;

import com.google.inject.Binder;
import com.google.inject.Scopes;
import dev.sluice.plugin.config.CatalogConfig;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.plugin.base.security.AllowAllSecurityModule;
import io.trino.plugin.base.security.ConnectorAccessControlModule;
import io.trino.plugin.base.security.FileBasedAccessControlModule;
import io.trino.plugin.base.security.ReadOnlySecurityModule;

public final class SecurityModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {
        binder.bind(LocationChecks.class).in(Scopes.SINGLETON);
        binder.bind(ColumnLeaks.class).in(Scopes.SINGLETON);
        binder.bind(EngineAccessControl.class).in(Scopes.SINGLETON);
        install(new ConnectorAccessControlModule());
        switch (buildConfigObject(CatalogConfig.class).getSecurity()) {
            case ALLOW_ALL -> install(new AllowAllSecurityModule());
            case READ_ONLY -> install(new ReadOnlySecurityModule());
            case FILE -> install(new FileBasedAccessControlModule());
            case SYSTEM -> {}
        }
    }
}
