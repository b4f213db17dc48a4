package dev.sluice.plugin;

import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.inject.Binder;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import com.google.inject.multibindings.Multibinder;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.disk.DiskSpace;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.SnapshotSettings;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.plugin.cache.CacheModule;
import dev.sluice.plugin.catalog.CatalogModule;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.commit.CommitModule;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.config.ScanConfig;
import dev.sluice.plugin.config.Services;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.config.SnapshotConfig;
import dev.sluice.plugin.config.WriteConfig;
import dev.sluice.plugin.ddl.DateRangeCheck;
import dev.sluice.plugin.ddl.Schemas;
import dev.sluice.plugin.ddl.TableCreation;
import dev.sluice.plugin.ddl.TableLocations;
import dev.sluice.plugin.ddl.TableProperties;
import dev.sluice.plugin.ddl.TableRemoval;
import dev.sluice.plugin.ddl.TableSetting;
import dev.sluice.plugin.ddl.TableSettings;
import dev.sluice.plugin.execute.ExecuteModule;
import dev.sluice.plugin.metadata.MetadataModule;
import dev.sluice.plugin.metastore.SharedMetastoreModule;
import dev.sluice.plugin.monitor.MonitorModule;
import dev.sluice.plugin.procedure.clone.CloneModule;
import dev.sluice.plugin.procedure.constraint.ConstraintModule;
import dev.sluice.plugin.procedure.feature.FeatureModule;
import dev.sluice.plugin.procedure.index.IndexModule;
import dev.sluice.plugin.procedure.load.LoadModule;
import dev.sluice.plugin.procedure.maintain.MaintainModule;
import dev.sluice.plugin.procedure.optimize.OptimizeModule;
import dev.sluice.plugin.procedure.register.RegisterModule;
import dev.sluice.plugin.procedure.restore.RestoreModule;
import dev.sluice.plugin.procedure.undrop.UndropModule;
import dev.sluice.plugin.procedure.vacuum.VacuumModule;
import dev.sluice.plugin.read.ReadModule;
import dev.sluice.plugin.transaction.Transactions;
import dev.sluice.plugin.write.AppendSinks;
import dev.sluice.plugin.write.Inserts;
import dev.sluice.plugin.write.merge.MergeModule;
import dev.sluice.plugin.write.rules.ZoneCheck;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.plugin.hive.parquet.ParquetReaderConfig;
import io.trino.plugin.hive.parquet.ParquetWriterConfig;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.type.TypeManager;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

final class SluiceModule extends AbstractConfigurationAwareModule {
    private static final int MIN_PARALLELISM = 2;

    private final UnaryOperator<TrinoFileSystem> fileSystemDecorator;

    SluiceModule(UnaryOperator<TrinoFileSystem> fileSystemDecorator) {
        this.fileSystemDecorator = fileSystemDecorator;
    }

    @Override
    protected void setup(Binder binder) {
        for (Class<?> config : List.of(
                CatalogConfig.class,
                SnapshotConfig.class,
                ScanConfig.class,
                WriteConfig.class,
                ParquetReaderConfig.class,
                ParquetWriterConfig.class)) {
            configBinder(binder).bindConfig(config);
        }
        configBinder(binder)
                .bindConfigDefaults(
                        ParquetWriterConfig.class, config -> config.setRowGroupMaxRowCount(WriteConfig.ROW_GROUP_ROWS));

        Services.bind(binder, SluiceConnector.class, Transactions.class, SessionProperties.class);
        Services.bind(binder, Schemas.class, TableCreation.class, TableRemoval.class, TableLocations.class);
        Services.bind(binder, TableProperties.class, TableSettings.class, DateRangeCheck.class);
        Services.bind(binder, Inserts.class, AppendSinks.class, ZoneCheck.class);
        Multibinder.newSetBinder(binder, SystemTable.class);
        Multibinder.newSetBinder(binder, TableSetting.class);
        List.of(
                        new CatalogModule(fileSystemDecorator),
                        new MonitorModule(),
                        new SharedMetastoreModule(),
                        new ExecuteModule(),
                        new CacheModule(),
                        new ReadModule(),
                        new MetadataModule(),
                        new IndexModule(),
                        new OptimizeModule(),
                        new CloneModule(),
                        new RegisterModule(),
                        new UndropModule(),
                        new FeatureModule(),
                        new RestoreModule(),
                        new VacuumModule(),
                        new MaintainModule(),
                        new LoadModule(),
                        new CommitModule(),
                        new ConstraintModule(),
                        new MergeModule())
                .forEach(this::install);
    }

    @Provides
    @Singleton
    static TypeMapping typeMapping(TypeManager typeManager, CatalogConfig config) {
        return new TypeMapping(
                typeManager,
                config.getTimestampPrecision(),
                config.getVariantType() == CatalogConfig.VariantRepresentation.JSON);
    }

    @Provides
    @Singleton
    static Parallel parallel(CatalogThreads threads) {
        return new Parallel(
                threads.executor(),
                Math.max(MIN_PARALLELISM, Runtime.getRuntime().availableProcessors()));
    }

    @Provides
    @Singleton
    static Snapshots snapshots(
            SnapshotConfig config, CatalogConfig catalog, Parallel parallel, BackgroundWork background) {
        return new Snapshots(
                new SnapshotSettings(
                        config.getMaxRetainedSize().toBytes(),
                        Duration.ofMillis(config.getCacheTtl().toMillis()),
                        config.getMaxCachedFileSize().toBytes(),
                        catalog.getExpressionTimeZone()),
                parallel,
                new DiskSpace(
                        config.getDiskCachePath(), config.getDiskCacheMaxSize().toBytes()),
                Optional.of(background));
    }
}
