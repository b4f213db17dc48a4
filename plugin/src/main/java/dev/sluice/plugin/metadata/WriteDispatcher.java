package dev.sluice.plugin.metadata;

import static dev.sluice.plugin.metadata.BrokenTable.readable;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.sluice.log.action.Action;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.ddl.TableCreation;
import dev.sluice.plugin.handle.Scan;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.statistics.Statistics;
import dev.sluice.plugin.write.Fragments;
import dev.sluice.plugin.write.Insert;
import dev.sluice.plugin.write.Inserts;
import dev.sluice.plugin.write.NewTable;
import dev.sluice.plugin.write.merge.ByFile;
import dev.sluice.plugin.write.merge.RowChanges;
import io.airlift.slice.Slice;
import io.trino.spi.connector.ColumnHandle;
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
import io.trino.spi.connector.RetryMode;
import io.trino.spi.connector.RowChangeParadigm;
import io.trino.spi.connector.SaveMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.WriterScalingOptions;
import io.trino.spi.statistics.ComputedStatistics;
import io.trino.spi.statistics.TableStatisticsMetadata;
import io.trino.spi.type.Type;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Statements that create a table, write its rows or collect its statistics. */
interface WriteDispatcher extends Dispatcher {
    record Writers(TableCreation creation, Inserts inserts, RowChanges rowChanges, Statistics statistics) {}

    Writers writers();

    @Override
    default Optional<Type> getSupportedType(ConnectorSession session, Map<String, Object> tableProperties, Type type) {
        return writers().creation().supportedType(type);
    }

    @Override
    default void createTable(ConnectorSession session, ConnectorTableMetadata table, SaveMode saveMode) {
        transaction().checkAutoCommit("CREATE TABLE");
        NewTable created = writers().creation().create(session, transaction(), table, saveMode);
        if (created.replacedVersion().isPresent()) {
            writers()
                    .statistics()
                    .recordAllRows(session, transaction(), created.destination().table(), List.of(), List.of());
        }
    }

    @Override
    default Optional<ConnectorTableLayout> getNewTableLayout(ConnectorSession session, ConnectorTableMetadata table) {
        return writers().creation().layout(table);
    }

    @Override
    default ConnectorOutputTableHandle beginCreateTable(
            ConnectorSession session,
            ConnectorTableMetadata table,
            Optional<ConnectorTableLayout> layout,
            RetryMode retryMode,
            boolean replace) {
        transaction().checkAutoCommit("CREATE TABLE AS");
        NewTable created = writers().creation().begin(session, transaction(), table, replace);
        transaction().sweepIfAbandoned(session, created.destination().table());
        return created;
    }

    @Override
    default Optional<ConnectorOutputMetadata> finishCreateTable(
            ConnectorSession session,
            ConnectorOutputTableHandle table,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> computed) {
        transaction().finishOnce(session, () -> {
            List<Action> written = Fragments.decode(fragments);
            NewTable created = (NewTable) table;
            writers().creation().finish(session, transaction(), created, written);
            writers()
                    .statistics()
                    .recordAllRows(session, transaction(), created.destination().table(), written, computed);
        });
        return Optional.empty();
    }

    @Override
    default Optional<ConnectorTableLayout> getInsertLayout(ConnectorSession session, ConnectorTableHandle table) {
        transaction()
                .setSinkFillsDefaults(writers().inserts().fillsMissingColumns(session, transaction(), readable(table)));
        return writers().inserts().layout(session, transaction(), readable(table));
    }

    /** Trino asks without naming the table, after it has asked for that table's insert layout. */
    @Override
    default boolean supportsMissingColumnsOnInsert() {
        return transaction().sinkFillsDefaults();
    }

    @Override
    default ConnectorInsertTableHandle beginInsert(
            ConnectorSession session, ConnectorTableHandle table, List<ColumnHandle> columns, RetryMode retryMode) {
        Insert insert = writers().inserts().begin(session, transaction(), readable(table), columns);
        transaction().sweepIfAbandoned(session, readable(table).entry());
        return insert;
    }

    @Override
    default Optional<ConnectorOutputMetadata> finishInsert(
            ConnectorSession session,
            ConnectorInsertTableHandle insert,
            List<ConnectorTableHandle> sources,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> computed) {
        transaction().finishOnce(session, () -> {
            List<Action> written = Fragments.decodeCarrying(fragments);
            TableEntry table = ((Insert) insert).destination().table();
            transaction().statement(session).setMeasured(computed);
            OptionalLong committed = writers()
                    .inserts()
                    .finish(
                            session,
                            transaction(),
                            (Insert) insert,
                            rowsRead(sources),
                            written,
                            Fragments.carried(fragments));
            committed.ifPresent(version ->
                    writers().statistics().recordInsert(session, transaction(), table, version, written, computed));
        });
        return Optional.empty();
    }

    @Override
    default WriterScalingOptions getNewTableWriterScalingOptions(
            ConnectorSession session, SchemaTableName name, Map<String, Object> properties) {
        return WriterScalingOptions.ENABLED;
    }

    @Override
    default WriterScalingOptions getInsertWriterScalingOptions(ConnectorSession session, ConnectorTableHandle table) {
        return WriterScalingOptions.ENABLED;
    }

    /** An updated row arrives whole, with its id and its clause, at the writer of the file that it came from. */
    @Override
    default RowChangeParadigm getRowChangeParadigm(ConnectorSession session, ConnectorTableHandle table) {
        transaction().statement(session).markUpdateOrMerge(readable(table).source());
        return RowChangeParadigm.CHANGE_ONLY_UPDATED_COLUMNS;
    }

    @Override
    default ColumnHandle getMergeRowIdColumnHandle(ConnectorSession session, ConnectorTableHandle table) {
        return writers().rowChanges().rowId(session, transaction(), readable(table));
    }

    @Override
    default Optional<ConnectorPartitioningHandle> getUpdateLayout(
            ConnectorSession session, ConnectorTableHandle table) {
        return Optional.of(ByFile.INSTANCE);
    }

    @Override
    default ConnectorMergeTableHandle beginMerge(
            ConnectorSession session,
            ConnectorTableHandle table,
            Map<Integer, Collection<ColumnHandle>> updateCaseColumns,
            RetryMode retryMode) {
        ConnectorMergeTableHandle merge =
                writers().rowChanges().begin(session, transaction(), readable(table), updateCaseColumns);
        transaction().sweepIfAbandoned(session, readable(table).entry());
        return merge;
    }

    @Override
    default void finishMerge(
            ConnectorSession session,
            ConnectorMergeTableHandle merge,
            List<ConnectorTableHandle> sources,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> computed) {
        RowChanges changes = writers().rowChanges();
        transaction()
                .finishOnce(session, () -> changes.finish(session, transaction(), merge, rowsRead(sources), fragments));
    }

    /** Trino asks only when no filter is left above the scan, so each file matches wholly or not at all. */
    @Override
    default Optional<ConnectorTableHandle> applyDelete(ConnectorSession session, ConnectorTableHandle table) {
        return Optional.of(readable(table));
    }

    @Override
    default OptionalLong executeDelete(ConnectorSession session, ConnectorTableHandle table) {
        return writers().rowChanges().executeDelete(session, transaction(), readable(table));
    }

    @Override
    default void truncateTable(ConnectorSession session, ConnectorTableHandle table) {
        writers().rowChanges().truncate(session, transaction(), readable(table));
    }

    @Override
    default TableStatisticsMetadata getStatisticsCollectionMetadataForWrite(
            ConnectorSession session, ConnectorTableMetadata table, boolean replace) {
        // Trino cannot plan statistics for an insert that lacks columns, and a refresh records none.
        return transaction().sinkFillsDefaults() || transaction().refresh().isPresent()
                ? TableStatisticsMetadata.empty()
                : writers().statistics().planForWrite(session, transaction(), table, replace);
    }

    @Override
    default ConnectorAnalyzeMetadata getStatisticsCollectionMetadata(
            ConnectorSession session, ConnectorTableHandle table, Map<String, Object> properties) {
        transaction().checkAutoCommit("ANALYZE");
        return writers().statistics().planAnalyze(session, transaction(), readable(table), properties);
    }

    @Override
    default ConnectorTableHandle beginStatisticsCollection(ConnectorSession session, ConnectorTableHandle table) {
        return table;
    }

    @Override
    default void finishStatisticsCollection(
            ConnectorSession session, ConnectorTableHandle table, Collection<ComputedStatistics> computed) {
        writers().statistics().finishAnalyze(session, transaction(), readable(table), computed);
    }

    /** An aggregate that the log answered depends on its rows as much as one that read them. */
    private static List<SluiceTable> rowsRead(List<ConnectorTableHandle> sources) {
        return Streams.stream(Iterables.filter(sources, Scan.class))
                .map(Scan::table)
                .toList();
    }
}
