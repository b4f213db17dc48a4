package dev.sluice.plugin;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.inject.Inject;
import com.google.inject.Provider;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.plugin.ddl.Schemas;
import dev.sluice.plugin.ddl.TableProperties;
import dev.sluice.plugin.metadata.MetadataFactory;
import dev.sluice.plugin.metadata.PageSinkRouter;
import dev.sluice.plugin.metadata.PageSourceRouter;
import dev.sluice.plugin.metadata.SplitRouter;
import dev.sluice.plugin.read.statistics.Statistics;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.airlift.bootstrap.LifeCycleManager;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorPageSinkProvider;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorPageSourceProviderFactory;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorSplitManager;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorTableFunction;
import io.trino.plugin.base.classloader.ClassLoaderSafeNodePartitioningProvider;
import io.trino.plugin.base.classloader.ClassLoaderSafeSystemTable;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorCapabilities;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorPageSourceProviderFactory;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.function.FunctionProvider;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.transaction.IsolationLevel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

final class SluiceConnector implements Connector {
    private static final ClassLoader CLASS_LOADER = SluiceConnector.class.getClassLoader();
    private static final Duration SHUTDOWN_GRACE = Duration.ofSeconds(20);

    private final LifeCycleManager lifeCycle;
    private final BackgroundWork background;
    private final Transactions transactions;
    private final MetadataFactory metadata;
    private final SplitRouter splits;
    private final Provider<PageSourceRouter> pageSources;
    private final PageSinkRouter pageSinks;

    private final TableProperties tableProperties;
    private final Extensions extensions;

    @Inject
    SluiceConnector(
            LifeCycleManager lifeCycle,
            BackgroundWork background,
            Transactions transactions,
            MetadataFactory metadata,
            SplitRouter splits,
            Provider<PageSourceRouter> pageSources,
            PageSinkRouter pageSinks,
            TableProperties tableProperties,
            Extensions extensions) {
        this.lifeCycle = lifeCycle;
        this.background = background;
        this.transactions = transactions;
        this.metadata = metadata;
        this.splits = splits;
        this.pageSources = pageSources;
        this.pageSinks = pageSinks;

        this.tableProperties = tableProperties;
        this.extensions = extensions;
    }

    @Override
    public ConnectorTransactionHandle beginTransaction(
            IsolationLevel isolationLevel, boolean readOnly, boolean autoCommit) {
        IsolationLevel.checkConnectorSupports(IsolationLevel.REPEATABLE_READ, isolationLevel);
        return transactions.begin();
    }

    @Override
    public ConnectorMetadata getMetadata(ConnectorSession session, ConnectorTransactionHandle transaction) {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(CLASS_LOADER)) {
            return new ClassLoaderSafeConnectorMetadata(
                    metadata.create(transactions.get(transaction, session)), CLASS_LOADER);
        }
    }

    @Override
    public void commit(ConnectorTransactionHandle transaction) {
        transactions.end(transaction);
    }

    @Override
    public void rollback(ConnectorTransactionHandle transaction) {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(CLASS_LOADER)) {
            transactions.end(transaction).ifPresent(SluiceTransaction::rollBack);
        }
    }

    @Override
    public ConnectorSplitManager getSplitManager() {
        return new ClassLoaderSafeConnectorSplitManager(splits, CLASS_LOADER);
    }

    @Override
    public ConnectorPageSourceProviderFactory getPageSourceProviderFactory() {
        return new ClassLoaderSafeConnectorPageSourceProviderFactory(pageSources::get, CLASS_LOADER);
    }

    @Override
    public ConnectorPageSinkProvider getPageSinkProvider() {
        return new ClassLoaderSafeConnectorPageSinkProvider(pageSinks, CLASS_LOADER);
    }

    @Override
    public Set<Procedure> getProcedures() {
        return extensions.procedures().calls();
    }

    @Override
    public Set<TableProcedureMetadata> getTableProcedures() {
        return extensions.procedures().tableProcedures();
    }

    @Override
    public Set<SystemTable> getSystemTables() {
        return extensions.systemTables().stream()
                .map(table -> new ClassLoaderSafeSystemTable(table, CLASS_LOADER))
                .collect(toImmutableSet());
    }

    @Override
    public Set<ConnectorTableFunction> getTableFunctions() {
        return extensions.tableFunctions().stream()
                .map(function -> new ClassLoaderSafeConnectorTableFunction(function, CLASS_LOADER))
                .collect(toImmutableSet());
    }

    @Override
    public Optional<FunctionProvider> getFunctionProvider() {
        return Optional.of(extensions.functions());
    }

    @Override
    public ConnectorNodePartitioningProvider getNodePartitioningProvider() {
        return new ClassLoaderSafeNodePartitioningProvider(
                extensions.partitioning().orElseThrow(UnsupportedOperationException::new), CLASS_LOADER);
    }

    @Override
    public List<PropertyMetadata<?>> getAnalyzeProperties() {
        return Statistics.ANALYZE_PROPERTIES;
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return extensions.sessionProperties().stream()
                .flatMap(provider -> provider.getSessionProperties().stream())
                .toList();
    }

    @Override
    public List<PropertyMetadata<?>> getSchemaProperties() {
        return Schemas.PROPERTIES;
    }

    @Override
    public List<PropertyMetadata<?>> getTableProperties() {
        return tableProperties.all();
    }

    @Override
    public ConnectorAccessControl getAccessControl() {
        // Trino takes the exception to mean that the system's access control decides alone.
        return extensions.accessControl().orElseThrow(UnsupportedOperationException::new);
    }

    @Override
    public Set<ConnectorCapabilities> getCapabilities() {
        return Set.of(ConnectorCapabilities.NOT_NULL_COLUMN_CONSTRAINT, ConnectorCapabilities.DEFAULT_COLUMN_VALUE);
    }

    @Override
    public void shutdown() {
        background.stop(SHUTDOWN_GRACE);
        lifeCycle.stop();
    }
}
