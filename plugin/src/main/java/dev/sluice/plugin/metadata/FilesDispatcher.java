package dev.sluice.plugin.metadata;

import dev.sluice.plugin.procedure.load.FileScans;
import dev.sluice.plugin.procedure.load.FilesTable;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableProperties;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SortItem;
import io.trino.spi.connector.TableFunctionApplicationResult;
import io.trino.spi.connector.TopNApplicationResult;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.statistics.TableStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Plans the scans of {@code read_files}, which have no table behind them, and passes all others on. */
interface FilesDispatcher extends ScanDispatcher {
    FileScans files();

    @Override
    default Optional<TableFunctionApplicationResult<ConnectorTableHandle>> applyTableFunction(
            ConnectorSession session, ConnectorTableFunctionHandle function) {
        return function instanceof FilesTable table
                ? Optional.of(new TableFunctionApplicationResult<>(table, files().columns(table)))
                : Optional.empty();
    }

    @Override
    default SchemaTableName getTableName(ConnectorSession session, ConnectorTableHandle table) {
        return table instanceof FilesTable ? FileScans.NAME : ScanDispatcher.super.getTableName(session, table);
    }

    @Override
    default ColumnMetadata getColumnMetadata(
            ConnectorSession session, ConnectorTableHandle table, ColumnHandle column) {
        return table instanceof FilesTable
                ? files().describe(column)
                : ScanDispatcher.super.getColumnMetadata(session, table, column);
    }

    @Override
    default ConnectorTableProperties getTableProperties(ConnectorSession session, ConnectorTableHandle table) {
        return table instanceof FilesTable
                ? new ConnectorTableProperties()
                : ScanDispatcher.super.getTableProperties(session, table);
    }

    @Override
    default TableStatistics getTableStatistics(ConnectorSession session, ConnectorTableHandle table) {
        return table instanceof FilesTable
                ? TableStatistics.empty()
                : ScanDispatcher.super.getTableStatistics(session, table);
    }

    @Override
    default Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(
            ConnectorSession session, ConnectorTableHandle table, Constraint constraint) {
        return table instanceof FilesTable scan
                ? files().applyFilter(session, transaction(), scan, constraint)
                : ScanDispatcher.super.applyFilter(session, table, constraint);
    }

    @Override
    default Optional<ProjectionApplicationResult<ConnectorTableHandle>> applyProjection(
            ConnectorSession session,
            ConnectorTableHandle table,
            List<ConnectorExpression> projections,
            Map<String, ColumnHandle> assignments) {
        return table instanceof FilesTable
                ? Optional.empty()
                : ScanDispatcher.super.applyProjection(session, table, projections, assignments);
    }

    @Override
    default Optional<AggregationApplicationResult<ConnectorTableHandle>> applyAggregation(
            ConnectorSession session,
            ConnectorTableHandle table,
            List<AggregateFunction> aggregates,
            Map<String, ColumnHandle> assignments,
            List<List<ColumnHandle>> groupingSets) {
        return table instanceof FilesTable
                ? Optional.empty()
                : ScanDispatcher.super.applyAggregation(session, table, aggregates, assignments, groupingSets);
    }

    @Override
    default Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(
            ConnectorSession session, ConnectorTableHandle table, long limit) {
        return table instanceof FilesTable ? Optional.empty() : ScanDispatcher.super.applyLimit(session, table, limit);
    }

    @Override
    default Optional<TopNApplicationResult<ConnectorTableHandle>> applyTopN(
            ConnectorSession session,
            ConnectorTableHandle table,
            long count,
            List<SortItem> order,
            Map<String, ColumnHandle> assignments) {
        return table instanceof FilesTable
                ? Optional.empty()
                : ScanDispatcher.super.applyTopN(session, table, count, order, assignments);
    }

    @Override
    default void validateScan(ConnectorSession session, ConnectorTableHandle table) {
        if (!(table instanceof FilesTable)) {
            ScanDispatcher.super.validateScan(session, table);
        }
    }

    /** Text would be parsed once for each subquery. */
    @Override
    default boolean allowSplittingReadIntoMultipleSubQueries(ConnectorSession session, ConnectorTableHandle table) {
        return !(table instanceof FilesTable);
    }
}
