package dev.sluice.plugin.read.changes;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.TypeLiteral;
import dev.sluice.plugin.config.Services;
import dev.sluice.plugin.execute.FunctionSource;

public final class ChangesModule implements Module {
    @Override
    public void configure(Binder binder) {
        Services.bind(binder, ChangeSplits.class, ChangeReaders.class, TableChangesFunction.class);
        Services.offer(binder, TypeLiteral.get(FunctionSource.class), ChangeReaders.class);
    }
}
