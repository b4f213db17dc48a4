package dev.sluice.plugin.write.refresh;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.sluice.log.action.Action;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.transaction.AllFiles;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.systemtable.RefreshesTable;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.ViewRefresh;
import dev.sluice.plugin.transaction.ViewRefresh.Mode;
import dev.sluice.plugin.transaction.ViewRefresh.Part;
import dev.sluice.plugin.transaction.ViewRefresh.Plan;
import dev.sluice.plugin.view.Freshness;
import dev.sluice.plugin.view.RefreshRecord;
import dev.sluice.plugin.write.Fragments;
import dev.sluice.plugin.write.Insert;
import dev.sluice.plugin.write.Inserts;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.predicate.TupleDomain;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Commits a refresh's rows together with the record of their sources. Two refreshes conflict over that record. */
public record RefreshCommits(Inserts inserts, Freshness freshness, TypeMapping types) {
    public Insert begin(ConnectorSession session, SluiceTransaction transaction, SluiceTable storage) {
        return inserts.begin(
                session,
                transaction,
                storage,
                List.copyOf(SluiceColumn.visible(
                        transaction.snapshot(session, storage).schema(), types)));
    }

    /** @param doubt why Trino holds the rows to depend on more than these tables, if it does */
    public void finish(
            ConnectorSession session,
            SluiceTransaction transaction,
            Insert insert,
            Collection<Slice> fragments,
            List<ConnectorTableHandle> sources,
            Optional<String> doubt) {
        ViewRefresh refresh = transaction.refresh().orElseThrow();
        Snapshot storage = transaction.latest(session, refresh.view());
        List<Action> written = Fragments.decodeCarrying(fragments);
        inserts.finish(session, transaction, insert, written, Fragments.carried(fragments), rows -> {
            Plan plan = refresh.plan();
            checkReadAsPlanned(refresh, sources);
            RefreshRecord record =
                    new SourceRecorder(session, transaction, refresh, freshness).record(sources, doubt, storage);
            Operation operation = new Operation(OperationKind.REFRESH_VIEW)
                    .withParameter(RefreshesTable.MODE, plan.mode().name().toLowerCase(ENGLISH))
                    .withParameter(RefreshesTable.REASON, record.untracked().orElse(plan.reason()))
                    .withParameter(
                            RefreshesTable.SOURCE_VERSIONS,
                            LogJson.toText(record.tables().stream()
                                    .collect(toImmutableMap(
                                            table -> table.name().toString(),
                                            RefreshRecord.SourceTable::version,
                                            Math::max))))
                    .withMetric(RefreshesTable.ROWS_READ, refresh.rowsRead().sum())
                    .withOutputMetrics(written);
            // With a read of files, a compaction of the replaced ones is a conflict, and not reconciled row by row.
            return StagedOperation.of(
                            operation,
                            ImmutableList.copyOf(Iterables.concat(List.of(record.toDomain()), rows.actions())))
                    .reading(List.of(new FilePruner(storage.storage(), TupleDomain.none(), Optional.empty())))
                    .with(TableErrors.naming(
                            refresh.view().name(),
                            () -> AllFiles.removals(plan.parts().getOrDefault(Part.STORED, storage))));
        });
    }

    /** The plan and Trino each looked the names up. */
    private static void checkReadAsPlanned(ViewRefresh refresh, List<ConnectorTableHandle> sources) {
        Set<TableEntry> planned =
                refresh.plan().sources().stream().map(SluiceTable::entry).collect(toImmutableSet());
        boolean sameSources = refresh.plan().mode() == Mode.FULL
                || (refresh.seenViews().isEmpty()
                        && sources.stream()
                                .allMatch(source -> source instanceof SluiceTable table
                                        && (refresh.isOf(table.name()) || planned.contains(table.entry()))));
        if (!sameSources) {
            throw new TrinoException(
                    TRANSACTION_CONFLICT,
                    "A table of the materialized view %s was replaced during the refresh"
                            .formatted(refresh.view().name()));
        }
    }
}
