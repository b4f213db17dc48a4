package dev.sluice.plugin;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.inject.Provider;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.plugin.ddl.ComputedColumns;
import dev.sluice.plugin.ddl.Schemas;
import dev.sluice.plugin.ddl.TableProperties;
import dev.sluice.plugin.execute.FunctionSources;
import dev.sluice.plugin.execute.ProcedureRegistry;
import dev.sluice.plugin.metadata.MetadataFactory;
import dev.sluice.plugin.metadata.TransactionCommits;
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
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorCapabilities;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorPageSourceProvider;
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

record SluiceConnector(
        LifeCycleManager lifeCycle,
        BackgroundWork background,
        Transactions transactions,
        TransactionCommits commits,
        MetadataFactory metadata,
        ConnectorSplitManager splits,
        Provider<ConnectorPageSourceProvider> pageSources,
        ConnectorPageSinkProvider pageSinks,
        TableProperties tableProperties,
        ProcedureRegistry procedures,
        Set<SessionPropertiesProvider> sessionProperties,
        Set<SystemTable> systemTables,
        Set<ConnectorTableFunction> tableFunctions,
        FunctionSources functions,
        Optional<ConnectorNodePartitioningProvider> partitioning,
        Optional<ConnectorAccessControl> accessControl)
        implements Connector {
    private static final ClassLoader CLASS_LOADER = SluiceConnector.class.getClassLoader();
    private static final Duration SHUTDOWN_GRACE = Duration.ofSeconds(20);

    @Override
    public ConnectorTransactionHandle beginTransaction(
            IsolationLevel isolationLevel, boolean readOnly, boolean autoCommit) {
        IsolationLevel.checkConnectorSupports(IsolationLevel.REPEATABLE_READ, isolationLevel);
        return transactions.begin(autoCommit);
    }

    @Override
    public boolean isSingleStatementWritesOnly() {
        return false;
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
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(CLASS_LOADER)) {
            commits.commit(transaction);
        }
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
        return procedures.calls();
    }

    @Override
    public Set<TableProcedureMetadata> getTableProcedures() {
        return procedures.tableProcedures();
    }

    @Override
    public Set<SystemTable> getSystemTables() {
        return systemTables.stream()
                .map(table -> new ClassLoaderSafeSystemTable(table, CLASS_LOADER))
                .collect(toImmutableSet());
    }

    @Override
    public Set<ConnectorTableFunction> getTableFunctions() {
        return tableFunctions.stream()
                .map(function -> new ClassLoaderSafeConnectorTableFunction(function, CLASS_LOADER))
                .collect(toImmutableSet());
    }

    @Override
    public Optional<FunctionProvider> getFunctionProvider() {
        return Optional.of(functions);
    }

    @Override
    public ConnectorNodePartitioningProvider getNodePartitioningProvider() {
        return new ClassLoaderSafeNodePartitioningProvider(
                partitioning.orElseThrow(UnsupportedOperationException::new), CLASS_LOADER);
    }

    @Override
    public List<PropertyMetadata<?>> getAnalyzeProperties() {
        return Statistics.ANALYZE_PROPERTIES;
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return sessionProperties.stream()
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
    public List<PropertyMetadata<?>> getMaterializedViewProperties() {
        return tableProperties.all();
    }

    @Override
    public List<PropertyMetadata<?>> getColumnProperties() {
        return ComputedColumns.PROPERTIES;
    }

    @Override
    public ConnectorAccessControl getAccessControl() {
        // Trino takes the exception to mean that the system's access control decides alone.
        return accessControl.orElseThrow(UnsupportedOperationException::new);
    }

    @Override
    public Set<ConnectorCapabilities> getCapabilities() {
        return Set.of(
                ConnectorCapabilities.NOT_NULL_COLUMN_CONSTRAINT,
                ConnectorCapabilities.DEFAULT_COLUMN_VALUE,
                ConnectorCapabilities.MATERIALIZED_VIEW_GRACE_PERIOD,
                ConnectorCapabilities.MATERIALIZED_VIEW_WHEN_STALE_BEHAVIOR);
    }

    @Override
    public void shutdown() {
        background.stop(SHUTDOWN_GRACE);
        lifeCycle.stop();
    }
}
