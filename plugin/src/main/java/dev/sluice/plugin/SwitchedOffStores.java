package dev.sluice.plugin;

import com.google.inject.Binder;
import com.google.inject.multibindings.MapBinder;
import dev.sluice.plugin.config.Store;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.filesystem.manager.FileSystemConfig;

/** Answers a property or a location of a store that is not switched on with the line that the catalog lacks. */
final class SwitchedOffStores extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {
        FileSystemConfig config = buildConfigObject(FileSystemConfig.class);
        MapBinder<String, TrinoFileSystemFactory> clients =
                MapBinder.newMapBinder(binder, String.class, TrinoFileSystemFactory.class);
        for (Store store : Store.values()) {
            if (store.isOn(config)) {
                continue;
            }
            String advice =
                    "its store is not switched on. Add %s to the catalog's properties".formatted(store.switchOn());
            getProperties().keySet().stream()
                    .filter(store::hasProperty)
                    .findFirst()
                    .ifPresent(name -> binder.addError("%s is set, but %s", name, advice));
            // Hadoop takes every scheme that has no other client.
            if (!config.isHadoopEnabled()) {
                store.schemes()
                        .forEach(scheme -> clients.addBinding(scheme).toInstance(_ -> {
                            throw new IllegalArgumentException(advice);
                        }));
            }
        }
    }
}
