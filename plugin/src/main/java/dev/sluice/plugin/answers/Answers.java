package dev.sluice.plugin.answers;

import com.google.inject.Inject;
import dev.sluice.plugin.catalog.Tables;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.scan.Pushdown;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.SortItem;
import io.trino.spi.connector.TopNApplicationResult;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Pushes aggregations, limits and top-N into a scan. */
public final class Answers {
    @Inject
    Answers() {}

    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(
            ConnectorSession session, Tables tables, SluiceTable table, Constraint constraint) {
        return Pushdown.applyFilter(session, tables, table, constraint);
    }

    public Optional<AggregationApplicationResult<ConnectorTableHandle>> applyAggregation(
            ConnectorSession session,
            Tables tables,
            SluiceTable table,
            List<AggregateFunction> aggregates,
            Map<String, ColumnHandle> assignments,
            List<List<ColumnHandle>> groupingSets) {
        return Optional.empty();
    }

    public Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(
            ConnectorSession session, Tables tables, SluiceTable table, long limit) {
        return Optional.empty();
    }

    public Optional<TopNApplicationResult<ConnectorTableHandle>> applyTopN(
            ConnectorSession session,
            Tables tables,
            SluiceTable table,
            long count,
            List<SortItem> order,
            Map<String, ColumnHandle> assignments) {
        return Optional.empty();
    }
}
