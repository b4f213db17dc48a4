package dev.sluice.plugin.execute;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import com.google.inject.multibindings.OptionalBinder;
import dev.sluice.plugin.read.scan.SluicePageSourceProvider;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import java.util.List;

public final class ExecuteModule implements Module {
    @Override
    public void configure(Binder binder) {
        Multibinder.newSetBinder(binder, TableProcedure.class);
        Multibinder.newSetBinder(binder, FunctionSource.class);
        OptionalBinder.newOptionalBinder(binder, ConnectorPageSourceProvider.class)
                .setDefault()
                .to(SluicePageSourceProvider.class);
        for (Class<?> service : List.of(
                ProcedureRegistry.class,
                FunctionSources.class,
                SplitRouter.class,
                PageSourceRouter.class,
                PageSinkRouter.class)) {
            binder.bind(service).in(Scopes.SINGLETON);
        }
    }
}
