package dev.sluice.plugin.metadata;

import static dev.sluice.plugin.metadata.BrokenTable.entry;
import static dev.sluice.plugin.metadata.BrokenTable.readable;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.sluice.log.action.Action;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.plugin.ddl.NewTable;
import dev.sluice.plugin.handle.AnswerColumn;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.filter.Pushdown;
import dev.sluice.plugin.security.ColumnLeaks;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.write.Fragments;
import dev.sluice.plugin.write.Insert;
import io.airlift.slice.Slice;
import io.trino.plugin.base.expression.ConnectorExpressions;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAnalyzeMetadata;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorOutputMetadata;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTableProperties;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.connector.RetryMode;
import io.trino.spi.connector.RowChangeParadigm;
import io.trino.spi.connector.SaveMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SortItem;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.connector.TopNApplicationResult;
import io.trino.spi.connector.WriterScalingOptions;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.statistics.ComputedStatistics;
import io.trino.spi.statistics.TableStatistics;
import io.trino.spi.statistics.TableStatisticsMetadata;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Dispatches reads and writes of rows; the interfaces dispatch the rest. */
final class SluiceMetadata implements SchemaDispatcher, AlterDispatcher, ExecuteDispatcher {
    private final MetadataFactory services;
    private final SluiceTransaction transaction;
    private final ColumnLeaks leaks;
    private final Map<SluiceTable, TableStatistics> statistics = new ConcurrentHashMap<>();

    /** Trino asks without naming the table, after it has asked for that table's insert layout. */
    private volatile boolean sinkFillsDefaults;

    SluiceMetadata(MetadataFactory services, SluiceTransaction transaction) {
        this.services = services;
        this.transaction = transaction;
        this.leaks = new ColumnLeaks(services.accessControl(), services.types());
    }

    @Override
    public MetadataFactory services() {
        return services;
    }

    @Override
    public SluiceTransaction transaction() {
        return transaction;
    }

    @Override
    public @Nullable ConnectorTableHandle getTableHandle(
            ConnectorSession session,
            SchemaTableName name,
            Optional<ConnectorTableVersion> startVersion,
            Optional<ConnectorTableVersion> endVersion) {
        if (startVersion.isPresent()) {
            throw new TrinoException(NOT_SUPPORTED, "Read table with start version is not supported");
        }
        leaks.lookedUp(session, name);
        return transaction
                .entry(name)
                .map(entry -> {
                    if (endVersion.isPresent()) {
                        return SluiceTable.of(
                                entry, TableVersions.resolve(session, transaction, entry, endVersion.get()));
                    }
                    try {
                        return SluiceTable.of(entry, transaction.latest(session, entry));
                    } catch (TrinoException e) {
                        return new BrokenTable(entry, e);
                    }
                })
                .orElse(null);
    }

    @Override
    public Optional<SystemTable> getSystemTable(ConnectorSession session, SchemaTableName name) {
        Optional<SystemTable> found = services.metadataTables().find(session, transaction, name);
        found.filter(table -> table.getTableMetadata().getColumns().stream()
                        .anyMatch(column -> column.getType() instanceof RowType))
                .flatMap(_ -> services.metadataTables().baseTable(name))
                .flatMap(transaction::entry)
                .ifPresent(base -> leaks.checkColumnNames(
                        session, base.name(), transaction.latest(session, base).schema()));
        return found;
    }

    @Override
    public SchemaTableName getTableName(ConnectorSession session, ConnectorTableHandle table) {
        return entry(table).name();
    }

    @Override
    public ConnectorTableMetadata getTableMetadata(ConnectorSession session, ConnectorTableHandle table) {
        return services.descriptions().table(entry(table), header(session, table));
    }

    @Override
    public Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle table) {
        return services.descriptions().handles(header(session, table));
    }

    @Override
    public ColumnMetadata getColumnMetadata(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column) {
        if (column instanceof AnswerColumn answer) {
            return new ColumnMetadata(answer.name(), answer.type());
        }
        return services.descriptions().column(header(session, table), (SluiceColumn) column);
    }

    @Override
    public ConnectorTableProperties getTableProperties(ConnectorSession session, ConnectorTableHandle table) {
        return new ConnectorTableProperties(
                readable(table).enforced().transformKeys(ColumnHandle.class::cast),
                Optional.empty(),
                Optional.empty(),
                List.of());
    }

    @Override
    public TableStatistics getTableStatistics(ConnectorSession session, ConnectorTableHandle handle) {
        return statistics.computeIfAbsent(
                readable(handle), table -> services.statistics().of(session, transaction, table));
    }

    @Override
    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(
            ConnectorSession session, ConnectorTableHandle table, Constraint constraint) {
        checkPath(
                session,
                table,
                constraint.getSummary().getDomains().orElse(Map.of()).keySet());
        checkPath(session, table, columnsOf(List.of(constraint.getExpression()), constraint.getAssignments()));
        return services.answers().applyFilter(session, transaction, readable(table), constraint);
    }

    @Override
    public Optional<ProjectionApplicationResult<ConnectorTableHandle>> applyProjection(
            ConnectorSession session,
            ConnectorTableHandle table,
            List<ConnectorExpression> projections,
            Map<String, ColumnHandle> assignments) {
        return Pushdown.applyProjection(session, readable(table), projections, assignments);
    }

    @Override
    public Optional<AggregationApplicationResult<ConnectorTableHandle>> applyAggregation(
            ConnectorSession session,
            ConnectorTableHandle table,
            List<AggregateFunction> aggregates,
            Map<String, ColumnHandle> assignments,
            List<List<ColumnHandle>> groupingSets) {
        groupingSets.forEach(keys -> checkPath(session, table, keys));
        aggregates.forEach(aggregate -> checkPath(session, table, columnsOf(aggregate.getArguments(), assignments)));
        return services.answers()
                .applyAggregation(session, transaction, readable(table), aggregates, assignments, groupingSets);
    }

    @Override
    public Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(
            ConnectorSession session, ConnectorTableHandle table, long limit) {
        return services.answers().applyLimit(session, transaction, readable(table), limit);
    }

    @Override
    public Optional<TopNApplicationResult<ConnectorTableHandle>> applyTopN(
            ConnectorSession session,
            ConnectorTableHandle table,
            long count,
            List<SortItem> order,
            Map<String, ColumnHandle> assignments) {
        return services.answers().applyTopN(session, transaction, readable(table), count, order, assignments);
    }

    @Override
    public void validateScan(ConnectorSession session, ConnectorTableHandle table) {
        if (readable(table).reduction().aggregation().isEmpty()) {
            checkPath(session, table, readable(table).projected().orElse(Set.copyOf(SluiceColumn.HIDDEN)));
        }
        Pushdown.checkPartitionFilter(
                session, readable(table), header(session, table).schema());
    }

    @Override
    public boolean allowSplittingReadIntoMultipleSubQueries(ConnectorSession session, ConnectorTableHandle table) {
        return true;
    }

    @Override
    public Optional<Type> getSupportedType(ConnectorSession session, Map<String, Object> tableProperties, Type type) {
        return services.creation().supportedType(type);
    }

    @Override
    public void createTable(ConnectorSession session, ConnectorTableMetadata table, SaveMode saveMode) {
        NewTable created = services.creation().create(session, transaction, table, saveMode);
        if (created.replacedVersion().isPresent()) {
            services.statistics()
                    .recordAllRows(session, transaction, created.destination().table(), List.of(), List.of());
        }
    }

    @Override
    public Optional<ConnectorTableLayout> getNewTableLayout(ConnectorSession session, ConnectorTableMetadata table) {
        return services.creation().layout(table);
    }

    @Override
    public ConnectorOutputTableHandle beginCreateTable(
            ConnectorSession session,
            ConnectorTableMetadata table,
            Optional<ConnectorTableLayout> layout,
            RetryMode retryMode,
            boolean replace) {
        NewTable created = services.creation().begin(session, transaction, table, replace);
        services.leftovers().watch(session, transaction, created.destination().table());
        return created;
    }

    @Override
    public Optional<ConnectorOutputMetadata> finishCreateTable(
            ConnectorSession session,
            ConnectorOutputTableHandle table,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> computed) {
        transaction.write().finish(() -> {
            List<Action> written = Fragments.decode(fragments);
            services.creation().finish(session, transaction, (NewTable) table, written);
            services.statistics()
                    .recordAllRows(
                            session,
                            transaction,
                            ((NewTable) table).destination().table(),
                            written,
                            computed);
        });
        return Optional.empty();
    }

    @Override
    public Optional<ConnectorTableLayout> getInsertLayout(ConnectorSession session, ConnectorTableHandle table) {
        sinkFillsDefaults = services.inserts().fillsMissingColumns(session, transaction, readable(table));
        return services.inserts().layout(session, transaction, readable(table));
    }

    @Override
    public boolean supportsMissingColumnsOnInsert() {
        return sinkFillsDefaults;
    }

    @Override
    public ConnectorInsertTableHandle beginInsert(
            ConnectorSession session, ConnectorTableHandle table, List<ColumnHandle> columns, RetryMode retryMode) {
        Insert insert = services.inserts().begin(session, transaction, readable(table), columns);
        services.leftovers().watch(session, transaction, readable(table).entry());
        return insert;
    }

    @Override
    public Optional<ConnectorOutputMetadata> finishInsert(
            ConnectorSession session,
            ConnectorInsertTableHandle insert,
            List<ConnectorTableHandle> sources,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> computed) {
        transaction.write().finish(() -> {
            List<Action> written = Fragments.decode(fragments);
            services.inserts()
                    .finish(session, transaction, (Insert) insert, sources, written)
                    .ifPresent(version -> services.statistics()
                            .recordInsert(
                                    session,
                                    transaction,
                                    ((Insert) insert).destination().table(),
                                    version,
                                    written,
                                    computed));
        });
        return Optional.empty();
    }

    @Override
    public WriterScalingOptions getNewTableWriterScalingOptions(
            ConnectorSession session, SchemaTableName name, Map<String, Object> properties) {
        return WriterScalingOptions.ENABLED;
    }

    @Override
    public WriterScalingOptions getInsertWriterScalingOptions(ConnectorSession session, ConnectorTableHandle table) {
        return WriterScalingOptions.ENABLED;
    }

    @Override
    public RowChangeParadigm getRowChangeParadigm(ConnectorSession session, ConnectorTableHandle table) {
        return services.rowChanges().paradigm(session, transaction, readable(table));
    }

    @Override
    public ColumnHandle getMergeRowIdColumnHandle(ConnectorSession session, ConnectorTableHandle table) {
        return services.rowChanges().rowId(session, transaction, readable(table));
    }

    @Override
    public Optional<ConnectorPartitioningHandle> getUpdateLayout(ConnectorSession session, ConnectorTableHandle table) {
        return services.rowChanges().updateLayout(session, transaction, readable(table));
    }

    @Override
    public ConnectorMergeTableHandle beginMerge(
            ConnectorSession session,
            ConnectorTableHandle table,
            Map<Integer, Collection<ColumnHandle>> updateCaseColumns,
            RetryMode retryMode) {
        ConnectorMergeTableHandle merge =
                services.rowChanges().begin(session, transaction, readable(table), updateCaseColumns);
        services.leftovers().watch(session, transaction, readable(table).entry());
        return merge;
    }

    @Override
    public void finishMerge(
            ConnectorSession session,
            ConnectorMergeTableHandle merge,
            List<ConnectorTableHandle> sources,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> computed) {
        transaction.write().finish(() -> services.rowChanges().finish(session, transaction, merge, sources, fragments));
    }

    @Override
    public Optional<ConnectorTableHandle> applyDelete(ConnectorSession session, ConnectorTableHandle table) {
        return services.rowChanges().applyDelete(session, transaction, readable(table));
    }

    @Override
    public OptionalLong executeDelete(ConnectorSession session, ConnectorTableHandle table) {
        return services.rowChanges().executeDelete(session, transaction, readable(table));
    }

    @Override
    public void truncateTable(ConnectorSession session, ConnectorTableHandle table) {
        services.rowChanges().truncate(session, transaction, readable(table));
    }

    @Override
    public TableStatisticsMetadata getStatisticsCollectionMetadataForWrite(
            ConnectorSession session, ConnectorTableMetadata table, boolean replace) {
        // Trino cannot plan statistics for an insert that lacks columns.
        return sinkFillsDefaults
                ? TableStatisticsMetadata.empty()
                : services.statistics().planForWrite(session, transaction, table, replace);
    }

    @Override
    public ConnectorAnalyzeMetadata getStatisticsCollectionMetadata(
            ConnectorSession session, ConnectorTableHandle table, Map<String, Object> properties) {
        return services.statistics().planAnalyze(session, transaction, readable(table), properties);
    }

    @Override
    public ConnectorTableHandle beginStatisticsCollection(ConnectorSession session, ConnectorTableHandle table) {
        return table;
    }

    @Override
    public void finishStatisticsCollection(
            ConnectorSession session, ConnectorTableHandle table, Collection<ComputedStatistics> computed) {
        services.statistics().finishAnalyze(session, transaction, readable(table), computed);
    }

    private void checkPath(
            ConnectorSession session, ConnectorTableHandle table, Collection<? extends ColumnHandle> used) {
        leaks.checkPath(
                session, entry(table).name(), () -> header(session, table).schema(), used);
    }

    private static List<ColumnHandle> columnsOf(
            List<ConnectorExpression> expressions, Map<String, ColumnHandle> assignments) {
        return expressions.stream()
                .flatMap(expression -> ConnectorExpressions.extractVariables(expression).stream())
                .map(variable -> assignments.get(variable.getName()))
                .toList();
    }

    private TableHeader header(ConnectorSession session, ConnectorTableHandle table) {
        return transaction.snapshot(session, readable(table)).header();
    }
}
