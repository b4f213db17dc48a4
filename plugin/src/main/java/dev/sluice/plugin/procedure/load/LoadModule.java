package dev.sluice.plugin.procedure.load;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import dev.sluice.plugin.execute.TableProcedure;
import io.trino.spi.procedure.Procedure;

/** The ways in for plain Parquet files. */
public final class LoadModule implements Module {
    @Override
    public void configure(Binder binder) {
        configBinder(binder).bindConfig(LoadConfig.class);
        binder.bind(LoadSources.class).in(Scopes.SINGLETON);
        binder.bind(LoadCommits.class).in(Scopes.SINGLETON);
        Multibinder.newSetBinder(binder, Procedure.class)
                .addBinding()
                .toProvider(ConvertToDelta.class)
                .in(Scopes.SINGLETON);
        Multibinder.newSetBinder(binder, TableProcedure.class)
                .addBinding()
                .to(CopyInto.class)
                .in(Scopes.SINGLETON);
    }
}
