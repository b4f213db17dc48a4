package dev.sluice.plugin.catalog;

import com.google.inject.Binder;
import dev.sluice.plugin.config.Services;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.local.LocalFileSystemConfig;
import io.trino.filesystem.manager.FileSystemConfig;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;

public final class CatalogModule extends AbstractConfigurationAwareModule {
    private final UnaryOperator<TrinoFileSystem> fileSystemDecorator;

    public CatalogModule(UnaryOperator<TrinoFileSystem> fileSystemDecorator) {
        this.fileSystemDecorator = fileSystemDecorator;
    }

    @Override
    protected void setup(Binder binder) {
        Optional<Path> localRoot = buildConfigObject(FileSystemConfig.class).isLocalEnabled()
                ? Optional.of(buildConfigObject(LocalFileSystemConfig.class).getLocation())
                : Optional.empty();
        binder.bind(Storage.Options.class).toInstance(new Storage.Options(localRoot, fileSystemDecorator));
        Services.bind(binder, Storage.class, CatalogThreads.class);
    }
}
