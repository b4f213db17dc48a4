package dev.sluice.plugin.read.changes;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import dev.sluice.plugin.execute.FunctionSource;
import io.trino.spi.function.table.ConnectorTableFunction;

public final class ChangesModule implements Module {
    @Override
    public void configure(Binder binder) {
        binder.bind(ChangeSplits.class).in(Scopes.SINGLETON);
        Multibinder.newSetBinder(binder, ConnectorTableFunction.class)
                .addBinding()
                .to(TableChangesFunction.class)
                .in(Scopes.SINGLETON);
        Multibinder.newSetBinder(binder, FunctionSource.class)
                .addBinding()
                .to(ChangeReaders.class)
                .in(Scopes.SINGLETON);
    }
}
