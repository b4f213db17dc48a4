package dev.sluice.plugin.monitor;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import org.weakref.jmx.guice.ExportBinder;

public final class MonitorModule implements Module {
    @Override
    public void configure(Binder binder) {
        binder.bind(Monitor.class).in(Scopes.SINGLETON);
        ExportBinder.newExporter(binder).export(Monitor.class).withGeneratedName();
    }
}
