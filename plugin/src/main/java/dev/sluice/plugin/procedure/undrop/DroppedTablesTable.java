package dev.sluice.plugin.procedure.undrop;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableList;
import dev.sluice.optimizeprocedure.dropped.DroppedTable;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.config.DefaultsSession;
import dev.sluice.plugin.execute.VisibleTables;
import dev.sluice.plugin.read.systemtable.Rows;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Set;

/** {@code system.dropped_tables}. */
record DroppedTablesTable(
        Transactions transactions,
        VisibleDrops visible,
        CatalogThreads threads,
        Set<SessionPropertiesProvider> properties)
        implements SystemTable {
    private static final int SCHEMA_NAME = 0;
    private static final ImmutableList<ColumnMetadata> COLUMNS = ImmutableList.of(
            new ColumnMetadata("schema_name", VARCHAR),
            new ColumnMetadata("table_name", VARCHAR),
            new ColumnMetadata("table_id", VARCHAR),
            new ColumnMetadata("dropped_at", TIMESTAMP_TZ_MILLIS),
            new ColumnMetadata("dropped_by", VARCHAR),
            new ColumnMetadata("kept_until", TIMESTAMP_TZ_MILLIS));

    @Override
    public Distribution getDistribution() {
        return Distribution.SINGLE_COORDINATOR;
    }

    @Override
    public ConnectorTableMetadata getTableMetadata() {
        return new ConnectorTableMetadata(new SchemaTableName("system", "dropped_tables"), COLUMNS);
    }

    @Override
    public ConnectorPageSource pageSource(
            ConnectorTransactionHandle transactionHandle,
            ConnectorSession caller,
            TupleDomain<Integer> constraint,
            ConnectorAccessControl accessControl) {
        ConnectorSession session = DefaultsSession.of(caller, properties);
        Domain wanted = constraint.getDomain(SCHEMA_NAME, VARCHAR);
        return Rows.stream(COLUMNS, threads.executor(), output -> {
            SluiceTransaction transaction = transactions.outsideTransaction(session);
            Set<String> schemas = VisibleTables.schemas(
                    transaction.metastore(), accessControl, schema -> wanted.includesNullableValue(utf8Slice(schema)));
            for (String schema : schemas) {
                visible.inForce(visible.recorded(session, accessControl, transaction, schema))
                        .forEach(kept -> output.accept(row(kept.table())));
            }
        });
    }

    private static List<?> row(DroppedTable table) {
        return List.of(
                table.name().getSchemaName(),
                table.name().getTableName(),
                table.id(),
                Rows.time(table.droppedMillis()),
                table.user(),
                Rows.time(table.keptUntilMillis()));
    }
}
