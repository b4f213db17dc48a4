package dev.sluice.plugin.procedure.maintain;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.background.BackgroundFailures;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.optimizeprocedure.health.TableHealth;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.config.DefaultsSession;
import dev.sluice.plugin.execute.VisibleTables;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.metastore.Relations;
import dev.sluice.plugin.read.systemtable.Rows;
import dev.sluice.plugin.security.TableAccess;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import dev.sluice.plugin.view.Freshness;
import dev.sluice.plugin.view.ViewDefinition;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.metrics.Distribution;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.DoubleType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** {@code system.table_health}: a row for each table that the caller may see, also for one that cannot be read. */
record HealthTable(
        Transactions transactions,
        TableCatalog tables,
        Snapshots snapshots,
        HealthSurvey survey,
        Freshness freshness,
        BackgroundWork background,
        TypeMapping types,
        CatalogName catalog,
        CatalogThreads threads,
        CatalogConfig config,
        Set<SessionPropertiesProvider> properties)
        implements SystemTable {
    private static final int SCHEMA_NAME = 0;
    private static final int TABLE_NAME = 1;
    private static final int ERROR = 13;
    private static final ImmutableList<ColumnMetadata> COLUMNS = ImmutableList.of(
            new ColumnMetadata("schema_name", VARCHAR),
            new ColumnMetadata("table_name", VARCHAR),
            new ColumnMetadata("version", BIGINT),
            new ColumnMetadata("files", BIGINT),
            new ColumnMetadata("size_bytes", BIGINT),
            new ColumnMetadata("small_files", BIGINT),
            new ColumnMetadata("deleted_rows", BIGINT),
            new ColumnMetadata("log_tail", BIGINT),
            new ColumnMetadata("unclustered_share", DoubleType.DOUBLE),
            new ColumnMetadata("unindexed_share", DoubleType.DOUBLE),
            new ColumnMetadata("last_failure", VARCHAR),
            new ColumnMetadata("last_failure_time", TIMESTAMP_TZ_MILLIS),
            new ColumnMetadata("statement", VARCHAR),
            new ColumnMetadata("error", VARCHAR),
            new ColumnMetadata("stale_reason", VARCHAR),
            new ColumnMetadata("last_fresh_time", TIMESTAMP_TZ_MILLIS));

    @Override
    public Distribution getDistribution() {
        return Distribution.SINGLE_COORDINATOR;
    }

    @Override
    public ConnectorTableMetadata getTableMetadata() {
        return new ConnectorTableMetadata(new SchemaTableName("system", "table_health"), COLUMNS);
    }

    @Override
    public ConnectorPageSource pageSource(
            ConnectorTransactionHandle transactionHandle,
            ConnectorSession caller,
            TupleDomain<Integer> constraint,
            ConnectorAccessControl accessControl) {
        ConnectorSession session = DefaultsSession.of(caller, properties);
        Parallel parallel = new Parallel(threads.executor(), config.getMetadataParallelism());
        return Rows.stream(COLUMNS, threads.executor(), output -> {
            SluiceTransaction transaction = transactions.outsideTransaction(session);
            Set<String> schemas = VisibleTables.schemas(
                    transaction.metastore(), accessControl, schema -> allows(constraint, SCHEMA_NAME, schema));
            for (String schema : schemas) {
                List<SchemaTableName> names =
                        VisibleTables.among(Relations.listVisible(transaction.metastore(), schema), accessControl)
                                .stream()
                                .filter(name -> allows(constraint, TABLE_NAME, name.getTableName()))
                                .toList();
                parallel.forEach(
                        names,
                        name -> row(session, accessControl, transaction, name).ifPresent(output));
            }
        });
    }

    private static boolean allows(TupleDomain<Integer> constraint, int column, String value) {
        return constraint.getDomain(column, VARCHAR).includesNullableValue(utf8Slice(value));
    }

    private Optional<List<?>> row(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            SluiceTransaction transaction,
            SchemaTableName name) {
        try {
            return VisibleTables.delta(transaction.metastore(), name).map(table -> {
                // Errors name files and the figures count rows, so both are for those who may read the table.
                TableAccess.checkCanReadAll(accessControl, name, List.of());
                Snapshot latest = snapshots.latest(tables.openToLoad(session, transaction.metastore(), table));
                TableAccess.checkCanReadAll(accessControl, name, SluiceColumn.visible(latest.schema(), types));
                Optional<ViewHealth> view = ViewDefinition.of(table)
                        .map(definition -> new ViewHealth(
                                definition, freshness.standing(session, transaction, table), session.getStart()));
                return row(
                        name, survey.of(session, latest), background.failures().last(latest.storage()), view);
            });
        } catch (RuntimeException e) {
            List<Object> row = new ArrayList<>(Collections.nCopies(COLUMNS.size(), Optional.empty()));
            row.set(SCHEMA_NAME, name.getSchemaName());
            row.set(TABLE_NAME, name.getTableName());
            row.set(ERROR, MaintainProcedure.reason(name, e));
            return Optional.of(row);
        }
    }

    private List<?> row(
            SchemaTableName name,
            TableHealth health,
            Optional<BackgroundFailures.Failure> failure,
            Optional<ViewHealth> view) {
        return List.of(
                name.getSchemaName(),
                name.getTableName(),
                health.version(),
                health.files(),
                health.bytes(),
                health.smallFiles(),
                health.deletedRows(),
                health.logTail(),
                health.unclusteredShare(),
                health.unindexedShare(),
                failure.map(last -> last.work() + ": " + last.message()),
                failure.flatMap(last -> Rows.time(last.time().toEpochMilli())),
                view.map(lag -> lag.statement(catalog.toString(), name, health))
                        .orElseGet(() -> health.statements(catalog.toString(), name).stream()
                                .findFirst()),
                Optional.empty(),
                view.flatMap(lag -> lag.standing().staleness()),
                view.flatMap(lag -> lag.standing().lastFresh()).flatMap(time -> Rows.time(time.toEpochMilli())));
    }
}
