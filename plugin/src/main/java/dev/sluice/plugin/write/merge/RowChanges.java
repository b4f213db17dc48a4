package dev.sluice.plugin.write.merge;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static dev.sluice.log.transaction.OperationKind.DELETE;
import static dev.sluice.log.transaction.OperationKind.MERGE;
import static dev.sluice.log.transaction.OperationKind.UPDATE;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.sluice.datafile.column.RowTracking;
import dev.sluice.datafile.write.FileKind;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.Read;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableRules;
import dev.sluice.optimizeprocedure.staged.RowOrigins;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.commit.Leftovers;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.handle.RowId;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.handle.TargetScan;
import dev.sluice.plugin.read.filter.FilterText;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.StatementContext;
import dev.sluice.plugin.write.Destination;
import dev.sluice.plugin.write.rules.ZoneCheck;
import io.airlift.slice.Slice;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** {@code UPDATE}, {@code DELETE}, {@code MERGE} and {@code TRUNCATE} on the coordinator. */
public record RowChanges(TypeMapping types, SessionProperties sessionProperties, ZoneCheck zoneCheck) {
    public ColumnHandle rowId(ConnectorSession session, SluiceTransaction transaction, SluiceTable table) {
        return RowId.column(transaction.snapshot(session, table).schema(), types);
    }

    public ConnectorMergeTableHandle begin(
            ConnectorSession session,
            SluiceTransaction transaction,
            SluiceTable table,
            Map<Integer, Collection<ColumnHandle>> updateCaseColumns) {
        Snapshot snapshot = transaction.snapshot(session, table);
        TableHeader header = snapshot.header();
        Map<Integer, Set<String>> assignments = ImmutableMap.copyOf(Maps.transformValues(
                updateCaseColumns,
                columns -> columns.stream()
                        .map(column -> ((SluiceColumn) column).name())
                        .collect(toImmutableSet())));
        boolean isDelete = !transaction.statement(session).isUpdateOrMerge();
        // Only a MERGE without an update clause may turn out to take no row away.
        transaction
                .write(session, table.name(), snapshot)
                .checkCanCommit(isDelete ? DELETE : assignments.isEmpty() ? MERGE : UPDATE);
        return TableErrors.naming(table.name(), () -> {
            boolean changeFeed = hasChangeFeed(header);
            Optional<RowTracking> tracking = RowTracking.of(header)
                    .or(() -> transaction.rowOrigins().filter(_ -> changeFeed).map(RowOrigins::columns));

            Map<Integer, SluiceColumn> carried = Maps.filterValues(
                    RowId.lossyColumns(header.schema(), types),
                    column -> assignments.values().stream().anyMatch(assigned -> !assigned.contains(column.name())));
            Destination destination = destination(session, table, header, isDelete);
            assignments.values().forEach(destination.rules()::checkAssignable);
            zoneCheck.beforeUpdate(snapshot, assignments.values());
            return new Merge(
                    new TargetScan(table, new RowId(ImmutableMap.copyOf(carried), tracking)),
                    destination,
                    assignments,
                    TableRules.forbidsRemovals(header, MERGE),
                    header.supports(TableFeature.DELETION_VECTORS)
                            && header.configuration().isEnabled(TableConfiguration.DELETION_VECTORS),
                    // The changes of several statements are worked out together, at their commit.
                    changeFeed && !snapshot.isStaged(),
                    tracking);
        });
    }

    private Destination destination(ConnectorSession session, SluiceTable table, TableHeader header, boolean isDelete) {
        List<Type> exactTypes = SluiceColumn.visible(header.schema(), types.exact()).stream()
                .map(SluiceColumn::type)
                .toList();
        return isDelete
                ? Destination.ofCopies(table.entry(), header, exactTypes)
                : Destination.of(table.entry(), header, exactTypes).at(session.getStart());
    }

    private static boolean hasChangeFeed(TableHeader header) {
        boolean enabled = header.configuration().isEnabled(TableConfiguration.CHANGE_DATA_FEED);
        if (enabled && header.schema().struct().field(FileKind.CHANGE_TYPE).isPresent()) {
            throw new TrinoException(
                    SLUICE_UNSUPPORTED_FEATURE,
                    "changeDataFeed cannot record the changes of a table that has a column named "
                            + FileKind.CHANGE_TYPE);
        }
        return enabled;
    }

    public void finish(
            ConnectorSession session,
            SluiceTransaction transaction,
            ConnectorMergeTableHandle handle,
            List<SluiceTable> sources,
            Collection<Slice> fragments) {
        Merge merge = (Merge) handle;
        SluiceTable target = merge.target().table();
        Snapshot read = transaction.snapshot(session, target);
        TableStorage storage = read.storage();
        MergeResults results = MergeResults.decode(fragments);
        transaction.write(session, target.name(), read).own(results.ownFiles(storage));
        StatementContext statement = transaction.statement(session);
        transaction.changeRows(session, TableErrors.naming(target.name(), () -> {
            Outcome outcome = withoutNeedlessChangeFiles(
                    storage, results.resolve(read, target.pruner(storage, Optional.empty())));
            List<Action> actions = new ArrayList<>();
            if (outcome.insertedRows() > 0) {
                zoneCheck.beforeNewRows(read);
                actions.addAll(merge.destination().rules().finish(read.header(), outcome.newFiles()));
            }
            actions.addAll(outcome.actions(read.table().clock().millis()));
            return StagedOperation.of(outcome.describe(kind(statement, merge, outcome), FilterText.of(target)), actions)
                    .readingRows(reads(read, sources, target, statement));
        }));
    }

    /** No writer can know what the others do, so each records its changes. */
    private static Outcome withoutNeedlessChangeFiles(TableStorage storage, Outcome outcome) {
        List<Location> changeFiles = outcome.written().stream()
                .filter(ChangeFile.class::isInstance)
                .map(file -> MergeResults.location(storage, file))
                .toList();
        if (changeFiles.isEmpty() || !outcome.onlyAddsOrRemovesWholeFiles()) {
            return outcome;
        }
        Leftovers.discard(storage, changeFiles);
        return new Outcome(outcome.changed(), List.copyOf(outcome.newFiles()), outcome.insertedRows());
    }

    /** A second scan of the table with the same handle, as in a self-join, keeps its own range. */
    private static List<Read> reads(
            Snapshot read, List<SluiceTable> sources, SluiceTable target, StatementContext statement) {
        List<SluiceTable> others = new ArrayList<>(sources);
        boolean scansTarget = others.remove(target);
        List<Read> reads = new ArrayList<>(SluiceTransaction.scansOf(read, others));
        if (scansTarget) {
            reads.add(target.withFilter(target.filter().hinting(statement.targetFilter()))
                    .asRead(read.storage(), statement.targetCondition()));
        }
        return reads;
    }

    /** A MERGE whose first clause is its only update, and that changes rows by no other, looks just like an UPDATE. */
    private static OperationKind kind(StatementContext statement, Merge merge, Outcome outcome) {
        if (!statement.isUpdateOrMerge()) {
            return DELETE;
        }
        return merge.assignments().keySet().equals(Set.of(0))
                        && outcome.insertedRows() == 0
                        && outcome.deletedRows() == 0
                ? UPDATE
                : MERGE;
    }

    public OptionalLong executeDelete(ConnectorSession session, SluiceTransaction transaction, SluiceTable table) {
        return OptionalLong.of(removeWholeFiles(session, transaction, table, DELETE));
    }

    public void truncate(ConnectorSession session, SluiceTransaction transaction, SluiceTable table) {
        removeWholeFiles(session, transaction, table, OperationKind.TRUNCATE);
    }

    /** Returns the number of rows. */
    private long removeWholeFiles(
            ConnectorSession session, SluiceTransaction transaction, SluiceTable table, OperationKind kind) {
        Snapshot read = transaction.snapshot(session, table);
        transaction.write(session, table.name(), read).checkCanCommit(kind);
        FilePruner filter = table.enforcedPruner(read.storage());
        WholeFiles removed = TableErrors.naming(table.name(), () -> {
            if (!table.filter().enforced().isAll()) {
                zoneCheck.beforeChoosingRows(read);
            }
            return WholeFiles.remove(read, filter, sessionProperties.readerOptions(session));
        });
        Operation operation = Outcome.describe(kind, FilterText.of(table), removed.counts(), List.of(), 0);
        StagedOperation removal = StagedOperation.of(operation, List.of())
                .readingRows(List.of(table.asRead(read.storage(), Optional.empty())))
                .with(removed.removals());
        transaction.finishOnce(session, () -> transaction.changeRows(session, removal));
        return removed.counts().deletedRows();
    }
}
