package dev.sluice.metastore.hive;

import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Key;
import com.google.inject.Scopes;
import dev.sluice.metastore.MetastoreFactory;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.filesystem.local.LocalFileSystemConfig;
import io.trino.plugin.hive.HideDeltaLakeTables;
import io.trino.plugin.hive.metastore.HiveMetastoreModule;
import io.trino.plugin.hive.metastore.MetastoreTypeConfig;
import io.trino.plugin.hive.metastore.file.FileHiveMetastoreConfig;
import io.trino.plugin.hive.metastore.glue.GlueCache;
import java.util.Optional;

/** Binds {@link MetastoreFactory} to the metastore that the {@code hive.metastore*} properties name. */
public final class MetastoreModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {
        install(new HiveMetastoreModule(Optional.empty(), false));
        binder.bind(Key.get(boolean.class, HideDeltaLakeTables.class)).toInstance(false);
        configBinder(binder).bindConfig(TransactionCacheConfig.class);
        newOptionalBinder(binder, GlueCache.class);
        newOptionalBinder(binder, LocalFileSystemConfig.class);

        // The checks tie a managed table to the folder of its entry, but its location is the schema's to decide.
        configBinder(binder)
                .bindConfigDefaults(FileHiveMetastoreConfig.class, config -> config.setDisableLocationChecks(true));

        Class<? extends Dialect> dialect =
                switch (buildConfigObject(MetastoreTypeConfig.class).getMetastoreType()) {
                    case FILE -> FileDialect.class;
                    case THRIFT -> ThriftDialect.class;
                    case GLUE -> GlueDialect.class;
                };
        binder.bind(Dialect.class).to(dialect).in(Scopes.SINGLETON);
        binder.bind(MetastoreFactory.class).to(HiveBackedMetastoreFactory.class).in(Scopes.SINGLETON);
    }
}
