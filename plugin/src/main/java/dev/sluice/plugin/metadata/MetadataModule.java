package dev.sluice.plugin.metadata;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import java.util.List;

public final class MetadataModule implements Module {
    @Override
    public void configure(Binder binder) {
        for (Class<?> service : List.of(
                TableDescriptions.class,
                Listings.class,
                ScanDispatcher.Readers.class,
                WriteDispatcher.Writers.class,
                AlterDispatcher.Alterations.class,
                MetadataFactory.class)) {
            binder.bind(service).in(Scopes.SINGLETON);
        }
    }
}
