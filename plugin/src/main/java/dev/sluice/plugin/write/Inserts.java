package dev.sluice.plugin.write;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.sluice.datafile.sort.FileLayout;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.expression.Defaults;
import dev.sluice.log.expression.FieldRules;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.commit.CommitSessionProperties;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.write.rules.ZoneCheck;
import io.airlift.concurrent.MoreFutures;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

public record Inserts(TypeMapping types, ZoneCheck zoneCheck, CatalogThreads threads) {
    /** Sends a partition's rows to few writers, so that it gets few files. */
    public static Optional<ConnectorTableLayout> layout(TableSchema schema) {
        if (schema.struct().fields().stream().anyMatch(FieldRules::isIdentity)) {
            return Optional.of(new ConnectorTableLayout(SingleWriter.INSTANCE, List.of(), false));
        }
        // Trino cannot distribute rows by a column that may be missing or that is computed later.

        List<String> columns = schema.partitionColumns().stream()
                .filter(column -> !fillsMissingColumns(schema)
                        && FieldRules.generation(column).isEmpty())
                .map(column -> column.name().toLowerCase(ENGLISH))
                .toList();
        return columns.isEmpty() ? Optional.empty() : Optional.of(new ConnectorTableLayout(columns));
    }

    /** For a statement to which Trino adds writers as it grows, which a table procedure is not. */
    public static Optional<ConnectorTableLayout> layout(TableSchema schema, Map<String, String> configuration) {
        Optional<ConnectorTableLayout> preferred = layout(schema);
        if (!FileLayout.of(schema, configuration).optimizeWrite()
                || preferred.flatMap(ConnectorTableLayout::getPartitioning).isPresent()) {
            return preferred;
        }
        return Optional.of(new ConnectorTableLayout(
                ByPartition.INSTANCE,
                preferred.map(ConnectorTableLayout::getPartitionColumns).orElse(List.of()),
                true));
    }

    public Optional<ConnectorTableLayout> layout(
            ConnectorSession session, SluiceTransaction transaction, SluiceTable table) {
        TableHeader header = transaction.snapshot(session, table).header();
        return layout(header.schema(), header.metadata().configuration());
    }

    /** Whether the sink, rather than Trino, must supply the columns that an insert into this table leaves out. */
    public boolean fillsMissingColumns(ConnectorSession session, SluiceTransaction transaction, SluiceTable table) {
        return fillsMissingColumns(transaction.snapshot(session, table).schema());
    }

    private static boolean fillsMissingColumns(TableSchema schema) {
        return schema.struct().fields().stream().anyMatch(Defaults::needsWriter);
    }

    public Insert begin(
            ConnectorSession session, SluiceTransaction transaction, SluiceTable table, List<ColumnHandle> columns) {
        Snapshot snapshot = transaction.snapshot(session, table);
        TableHeader header = snapshot.header();
        transaction.write(session, table.name(), snapshot).checkCanCommit(OperationKind.WRITE);
        return TableErrors.naming(table.name(), () -> {
            List<DeltaField> fields = header.schema().struct().fields();
            Map<String, Integer> positions = new HashMap<>();
            fields.forEach(field -> positions.put(field.name(), positions.size()));
            List<Integer> given = columns.stream()
                    .map(column -> positions.get(((SluiceColumn) column).ref().displayName()))
                    .toList();
            // Refuses a default that is needed and cannot be evaluated.
            Sets.difference(Set.copyOf(positions.values()), Set.copyOf(given))
                    .forEach(position -> FieldRules.defaultValue(fields.get(position)));
            Destination destination = Destination.of(table.entry(), header, types);
            zoneCheck.beforeNewRows(snapshot);
            return new Insert(destination.at(session.getStart()), table.version(), given);
        });
    }

    /** Returns the new version, if the rows were committed. */
    public OptionalLong finish(
            ConnectorSession session,
            SluiceTransaction transaction,
            Insert insert,
            List<SluiceTable> sources,
            List<Action> written,
            CarriedFiles carried) {
        Snapshot read = transaction.current(session, insert.destination().table());
        return finish(session, transaction, insert, written, carried, rows -> {
            StagedOperation append = rows.readingRows(SluiceTransaction.scansOf(read, sources));
            return CommitSessionProperties.overwrites(session)
                    ? TableErrors.naming(insert.destination().table().name(), () -> overwriting(append, read))
                    : append;
        });
    }

    /** @param completion makes the operation to commit of the plain append of the rows */
    public OptionalLong finish(
            ConnectorSession session,
            SluiceTransaction transaction,
            Insert insert,
            List<Action> written,
            CarriedFiles carried,
            UnaryOperator<StagedOperation> completion) {
        TableEntry table = insert.destination().table();
        Snapshot read = transaction.current(session, table);
        TableTransaction write = transaction.write(session, table.name(), read);
        CompletableFuture<?> writing = carried.write(read.storage(), threads.executor());
        write.awaitBeforeCommit(writing);
        write.ownAdded(written);
        Operation operation = Operation.append().withOutputMetrics(written);
        List<Action> marks = insert.destination()
                .rules()
                .finish(read.header(), ImmutableList.copyOf(Iterables.filter(written, AddFile.class)));
        StagedOperation append = StagedOperation.of(operation, ImmutableList.copyOf(Iterables.concat(marks, written)));
        OptionalLong version = transaction.changeRows(session, completion.apply(append));
        // If the rows were only staged, the next statement may read them.
        TableErrors.run(table.name(), () -> MoreFutures.getFutureValue(writing));
        return version;
    }

    private StagedOperation overwriting(StagedOperation append, Snapshot read) {
        zoneCheck.beforeChoosingRows(read);
        return Overwrite.of(append, read);
    }
}
