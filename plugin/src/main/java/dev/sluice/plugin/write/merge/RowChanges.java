package dev.sluice.plugin.write.merge;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.MapMaker;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import dev.sluice.datafile.column.RowTracking;
import dev.sluice.datafile.rules.RowRules;
import dev.sluice.datafile.write.FileKind;
import dev.sluice.datafile.write.WriteTarget;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.definition.ClusteringDomain;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.commit.StatementCommits;
import dev.sluice.plugin.commit.StatementWrite;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.handle.RowId;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.filter.FilterText;
import dev.sluice.plugin.read.split.TargetFilters;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.write.Destination;
import dev.sluice.plugin.write.merge.Outcome.Statement;
import dev.sluice.plugin.write.rules.ZoneCheck;
import io.airlift.slice.Slice;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.RowChangeParadigm;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** {@code UPDATE}, {@code DELETE}, {@code MERGE} and {@code TRUNCATE} on the coordinator. */
public final class RowChanges {

    private final TypeMapping types;
    private final StatementCommits commits;
    private final TargetFilters targetFilters;
    private final SessionProperties sessionProperties;
    private final ZoneCheck zoneCheck;

    /** Trino does not name the statement, but it asks for the paradigm only in an UPDATE or a MERGE. */
    private final Set<SluiceTransaction> notDeletes =
            Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

    @Inject
    RowChanges(
            TypeMapping types,
            StatementCommits commits,
            TargetFilters targetFilters,
            SessionProperties sessionProperties,
            ZoneCheck zoneCheck) {
        this.zoneCheck = zoneCheck;
        this.types = types;
        this.commits = commits;
        this.targetFilters = targetFilters;
        this.sessionProperties = sessionProperties;
    }

    /** An updated row arrives whole, with its id and its clause, at the writer of the file that it came from. */
    public RowChangeParadigm paradigm(ConnectorSession session, SluiceTransaction transaction, SluiceTable table) {
        notDeletes.add(transaction);
        return RowChangeParadigm.CHANGE_ONLY_UPDATED_COLUMNS;
    }

    public ColumnHandle rowId(ConnectorSession session, SluiceTransaction transaction, SluiceTable table) {
        return RowId.column(transaction.snapshot(session, table).schema(), types);
    }

    public Optional<ConnectorPartitioningHandle> updateLayout(
            ConnectorSession session, SluiceTransaction transaction, SluiceTable table) {
        return Optional.of(ByFile.INSTANCE);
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
        boolean isDelete = !notDeletes.contains(transaction);
        return TableErrors.naming(table.name(), () -> {
            commits.checkCanCommitRows(session, snapshot);
            if (isDelete || !assignments.isEmpty()) {
                checkCanRemoveRows(header);
            }

            Optional<RowTracking> tracking = RowTracking.of(header);

            Map<Integer, SluiceColumn> carried = Maps.filterValues(
                    RowId.lossyColumns(header.schema(), types),
                    column -> assignments.values().stream().anyMatch(assigned -> !assigned.contains(column.name())));
            Destination destination = destination(session, table, header, isDelete);
            assignments.values().forEach(destination.rules()::checkAssignable);
            zoneCheck.beforeUpdate(snapshot, assignments.values());
            return new Merge(
                    table.withRowId(Optional.of(new RowId(ImmutableMap.copyOf(carried), tracking))),
                    destination,
                    assignments,
                    header.configuration().isEnabled(TableConfiguration.APPEND_ONLY),
                    header.supports(TableFeature.DELETION_VECTORS)
                            && header.configuration().isEnabled(TableConfiguration.DELETION_VECTORS),
                    hasChangeFeed(header),
                    tracking);
        });
    }

    /** A DELETE only copies rows, so it works even where Sluice cannot evaluate the table's rules. */
    private Destination destination(ConnectorSession session, SluiceTable table, TableHeader header, boolean isDelete) {
        List<Type> exactTypes = SluiceColumn.visible(header.schema(), types.exact()).stream()
                .map(SluiceColumn::type)
                .toList();
        if (isDelete) {
            WriteTarget target = new WriteTarget(
                    header.schema(),
                    header.metadata().configuration(),
                    ClusteringDomain.columns(header),
                    header.supports(TableFeature.MATERIALIZE_PARTITION_COLUMNS));
            return new Destination(table.entry(), target, exactTypes, RowRules.declaredBy(header));
        }
        Destination checked = Destination.of(table.entry(), header, exactTypes);
        return new Destination(
                table.entry(), checked.target(), exactTypes, checked.rules().at(session.getStart()));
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
            List<ConnectorTableHandle> sources,
            Collection<Slice> fragments) {
        Merge merge = (Merge) handle;
        SluiceTable target = merge.table().withRowId(Optional.empty());
        Snapshot read = transaction.snapshot(session, target);
        TableStorage storage = read.storage();
        MergeResults results = MergeResults.decode(fragments);
        StatementWrite write;
        try {
            Outcome outcome = withoutNeedlessChangeFiles(
                    storage,
                    TableErrors.naming(
                            target.name(), () -> results.resolve(read, target.pruner(storage, Optional.empty()))));
            List<Action> actions = new ArrayList<>();
            if (outcome.insertedRows() > 0) {
                TableErrors.run(target.name(), () -> zoneCheck.beforeNewRows(read));
                actions.addAll(merge.destination().rules().finish(read.header(), outcome.newFiles()));
            }
            actions.addAll(outcome.actions());
            write = new StatementWrite(
                    target.name(),
                    outcome.describe(statement(transaction, merge, outcome), FilterText.of(target)),
                    StatementCommits.readsOf(
                            session, transaction, read, narrowed(sources, target, targetFilters.take(transaction))),
                    actions,
                    new MergeResults(results.changes(), outcome.written(), results.insertedRows()).ownFiles(storage));
        } catch (RuntimeException e) {
            StatementCommits.discard(storage, results.ownFiles(storage));
            throw e;
        }
        commits.commitRows(session, read, write);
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
        StatementCommits.discard(storage, changeFiles);
        return new Outcome(outcome.changed(), List.copyOf(outcome.newFiles()), outcome.insertedRows());
    }

    /** A second scan of the table with the same handle, as in a self-join, keeps its own range. */
    private static List<ConnectorTableHandle> narrowed(
            List<ConnectorTableHandle> sources, SluiceTable target, TupleDomain<SluiceColumn> dynamicFilter) {
        List<ConnectorTableHandle> scans = new ArrayList<>(sources);
        int index = scans.indexOf(target);
        if (index >= 0) {
            scans.set(
                    index,
                    target.withFilter(
                            target.enforced(), target.hints().intersect(dynamicFilter), target.filteredColumns()));
        }
        return scans;
    }

    /** A MERGE whose first clause is its only update, and that changes rows by no other, looks just like an UPDATE. */
    private Statement statement(SluiceTransaction transaction, Merge merge, Outcome outcome) {
        if (!notDeletes.contains(transaction)) {
            return Statement.DELETE;
        }
        return merge.assignments().keySet().equals(Set.of(0))
                        && outcome.insertedRows() == 0
                        && outcome.deletedRows() == 0
                ? Statement.UPDATE
                : Statement.MERGE;
    }

    /** Trino asks only when no filter is left above the scan, so each file matches wholly or not at all. */
    public Optional<ConnectorTableHandle> applyDelete(
            ConnectorSession session, SluiceTransaction transaction, SluiceTable table) {
        return Optional.of(table);
    }

    public OptionalLong executeDelete(ConnectorSession session, SluiceTransaction transaction, SluiceTable table) {
        Snapshot read = transaction.snapshot(session, table);
        TableErrors.run(table.name(), () -> commits.checkCanCommitRows(session, read));
        if (!table.enforced().isAll()) {
            TableErrors.run(table.name(), () -> zoneCheck.beforeChoosingRows(read));
        }
        WholeFiles removed = removeWholeFiles(session, read, table);
        commits.commitRows(session, read, removal(read, table, removed, Statement.DELETE));
        return OptionalLong.of(removed.counts().deletedRows());
    }

    public void truncate(ConnectorSession session, SluiceTransaction transaction, SluiceTable table) {
        Snapshot read = transaction.snapshot(session, table);
        TableErrors.run(
                table.name(), () -> Protocols.checkWritable(read.header().protocol()));
        WholeFiles removed = removeWholeFiles(session, read, table);
        if (!removed.removals().isEmpty()) {
            commits.commit(session, read, removal(read, table, removed, Statement.TRUNCATE));
        }
    }

    private WholeFiles removeWholeFiles(ConnectorSession session, Snapshot read, SluiceTable table) {
        return TableErrors.naming(table.name(), () -> {
            checkCanRemoveRows(read.header());
            return WholeFiles.remove(
                    read, table.enforcedPruner(read.storage()), sessionProperties.readerOptions(session));
        });
    }

    private static StatementWrite removal(Snapshot read, SluiceTable table, WholeFiles removed, Statement statement) {
        return new StatementWrite(
                table.name(),
                Outcome.describe(statement, FilterText.of(table), removed.counts(), List.of(), 0),
                List.of(table.enforcedPruner(read.storage())),
                List.of(),
                List.of(),
                removed.removals());
    }

    private static void checkCanRemoveRows(TableHeader header) {
        if (header.configuration().isEnabled(TableConfiguration.APPEND_ONLY)) {
            throw appendOnlyViolation();
        }
    }

    static TrinoException appendOnlyViolation() {
        return new TrinoException(
                NOT_SUPPORTED,
                "Cannot modify rows from a table with '%s' set to true".formatted(TableConfiguration.APPEND_ONLY));
    }
}
