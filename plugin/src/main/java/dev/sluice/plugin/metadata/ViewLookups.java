package dev.sluice.plugin.metadata;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.ddl.MaterializedViews;
import dev.sluice.plugin.handle.PinnedTable;
import dev.sluice.plugin.handle.ScanFilter;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.ViewRefresh;
import dev.sluice.plugin.transaction.ViewRefresh.Mode;
import dev.sluice.plugin.transaction.ViewRefresh.SeenView;
import dev.sluice.plugin.view.Freshness;
import dev.sluice.plugin.view.Standing;
import dev.sluice.plugin.view.ViewDefinition;
import dev.sluice.plugin.write.refresh.RefreshPlanner;
import io.airlift.log.Logger;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.MaterializedViewFreshness;
import io.trino.spi.connector.SchemaTableName;
import java.util.Optional;

/**
 * Tells Trino what a view's name stands for, and whether to read a materialized view's storage.
 *
 * <p>Trino runs a refresh's query as the caller and in the caller's schema. So it is given a query that only reads the
 * view's name. That name then stands for a plain view with the real query, which runs as the owner, and after that for the
 * storage.
 */
record ViewLookups(Freshness freshness, RefreshPlanner planner, CatalogName catalog) {
    private static final Logger LOG = Logger.get(ViewLookups.class);
    private static final MaterializedViewFreshness FRESH =
            new MaterializedViewFreshness(MaterializedViewFreshness.Freshness.FRESH, Optional.empty());
    private static final MaterializedViewFreshness STALE =
            new MaterializedViewFreshness(MaterializedViewFreshness.Freshness.STALE, Optional.empty());

    Optional<ConnectorMaterializedViewDefinition> materializedView(
            ConnectorSession session, SluiceTransaction transaction, SchemaTableName name) {
        return MaterializedViews.find(transaction, name).flatMap(view -> {
            CatalogSchemaTableName storage = new CatalogSchemaTableName(catalog.toString(), name);
            if (EngineCalls.isStartingRefresh()) {
                transaction.beginRefresh(view);
                ViewDefinition definition = ViewDefinition.of(view).orElseThrow();
                return Optional.of(definition.toTrinoWithoutGrace(storage, planner.entryQuery(view, definition)));
            }
            if (transaction.refresh().isEmpty()) {
                return Optional.of(describe(view));
            }
            ViewRefresh refresh = transaction.refresh().orElseThrow();
            if (refresh.isOf(name)) {
                if (refresh.isExpanded() && refresh.plan().mode() != Mode.INCREMENTAL) {
                    throw new TrinoException(
                            StandardErrorCode.VIEW_IS_RECURSIVE,
                            "The materialized view %s reads itself".formatted(name));
                }
                return Optional.empty();
            }
            ViewDefinition inner = ViewDefinition.of(view).orElseThrow();
            refresh.saw(new SeenView(name, session.getUser(), inner.asPlainView(catalog)));
            return Optional.of(inner.toTrinoWithoutGrace(storage, inner.sql()));
        });
    }

    ConnectorMaterializedViewDefinition describe(TableEntry view) {
        return ViewDefinition.toTrinoOrStandIn(view, catalog.toString());
    }

    Optional<ConnectorViewDefinition> view(
            ConnectorSession session, SluiceTransaction transaction, SchemaTableName name) {
        Optional<ViewRefresh> refresh = transaction.refresh();
        if (refresh.isPresent() && refresh.get().isOf(name)) {
            ViewDefinition definition = ViewDefinition.of(refresh.get().view()).orElseThrow();
            return refresh.filter(ViewRefresh::expand)
                    .map(running ->
                            definition.asPlainView(catalog, running.plan().sql(), definition.storageColumns()));
        }
        Optional<ConnectorViewDefinition> view = transaction.metastore().getView(name);
        refresh.ifPresent(
                running -> view.ifPresent(found -> running.saw(new SeenView(name, session.getUser(), found))));
        return view;
    }

    /** The storage that a refresh writes, with all its columns, or a part of a table that its query names. */
    Optional<ConnectorTableHandle> tableOfRefresh(
            ConnectorSession session,
            SluiceTransaction transaction,
            SchemaTableName name,
            Optional<ConnectorTableVersion> version) {
        return transaction.refresh().flatMap(refresh -> {
            TableEntry storage = refresh.view().withView(Optional.empty());
            if (version.isEmpty() || refresh.plan().mode() != Mode.INCREMENTAL) {
                return refresh.isOf(name)
                        ? Optional.of(SluiceTable.of(storage, transaction.latest(session, storage)))
                        : Optional.empty();
            }
            long number = (long) version.get().getVersion();
            transaction.statement(session).lookedUp(name, session);
            return refresh.part(number)
                    .map(part -> partOf(refresh.isOf(name) ? storage : transaction.existing(name), part, number));
        });
    }

    /** Its files are chosen already, so it counts as filtered by its partition columns. */
    private SluiceTable partOf(TableEntry table, Snapshot part, long number) {
        return new SluiceTable(
                new PinnedTable(
                        table,
                        part.header().metadata().id(),
                        number,
                        true,
                        part.schema().mappingMode()),
                ScanFilter.NONE.naming(SluiceColumn.visible(part.schema(), freshness.types())),
                Optional.empty(),
                Optional.empty());
    }

    /** @param isForQuery false where Trino only reports the answer, or allows no grace anyway */
    MaterializedViewFreshness freshness(
            ConnectorSession session, SluiceTransaction transaction, SchemaTableName name, boolean isForQuery) {
        Optional<ViewRefresh> refresh = transaction.refresh();
        if (refresh.isPresent() && refresh.get().isOf(name)) {
            return refresh.get().plan().mode() == Mode.NOTHING_TO_DO ? FRESH : STALE;
        }
        TableEntry view = MaterializedViews.existing(transaction, name);
        // Without a grace period, Trino would show the rows for ever if it were told when they were last fresh.
        boolean tellsTime = !isForQuery
                || (ViewDefinition.of(view).orElseThrow().gracePeriod().isPresent() && refresh.isEmpty());
        Standing standing;
        try {
            standing = freshness.standing(session, transaction, view);
        } catch (TrinoException e) {
            LOG.warn("The materialized view %s counts as stale: %s", name, e.getMessage());
            return STALE;
        }
        if (standing instanceof Standing.Tracked tracked && tracked.isFresh()) {
            tracked.sources().forEach(transaction::addRead);
            return FRESH;
        }
        return new MaterializedViewFreshness(
                standing instanceof Standing.Untracked
                        ? MaterializedViewFreshness.Freshness.UNKNOWN
                        : MaterializedViewFreshness.Freshness.STALE,
                standing.lastFresh().filter(_ -> tellsTime));
    }
}
