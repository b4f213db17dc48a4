package dev.sluice.plugin.procedure.optimize;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Scopes;
import com.google.inject.multibindings.Multibinder;
import dev.sluice.datafile.sort.FileLayout;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.plugin.config.OptimizeConfig;
import dev.sluice.plugin.config.SortProperties;
import dev.sluice.plugin.ddl.TableSetting;
import dev.sluice.plugin.execute.TableProcedure;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import java.util.stream.Stream;
import org.weakref.jmx.guice.ExportBinder;

public final class OptimizeModule extends AbstractConfigurationAwareModule {
    @Override
    protected void setup(Binder binder) {
        configBinder(binder).bindConfig(OptimizeConfig.class);
        Stream.of(
                        SortProperties.class,
                        Workbenches.class,
                        RewritePlaces.class,
                        RewriteCommits.class,
                        IndexMerges.class,
                        Compactions.class,
                        AutoCompaction.class)
                .forEach(service -> binder.bind(service).in(Scopes.SINGLETON));
        ExportBinder.newExporter(binder).export(AutoCompaction.class).withGeneratedName();
        Multibinder.newSetBinder(binder, SessionPropertiesProvider.class)
                .addBinding()
                .to(SortProperties.class);
        Multibinder.newSetBinder(binder, TableProcedure.class)
                .addBinding()
                .to(OptimizeProcedure.class)
                .in(Scopes.SINGLETON);

        Multibinder<TableSetting> settings = Multibinder.newSetBinder(binder, TableSetting.class);
        settings.addBinding().toInstance(new ClusteredBy());
        settings.addBinding().toInstance(new SortedBy());
        settings.addBinding()
                .toInstance(new SwitchSetting(
                        "optimize_write",
                        FileLayout.OPTIMIZE_WRITE,
                        "Bring the rows of a partition together, so that a write makes few files"));
        settings.addBinding()
                .toInstance(new SwitchSetting(
                        "auto_compact",
                        TableConfiguration.AUTO_COMPACT,
                        "Pack small files in the background after a write"));
    }
}
