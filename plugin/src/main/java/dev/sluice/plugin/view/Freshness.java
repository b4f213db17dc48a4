package dev.sluice.plugin.view;

import com.google.common.collect.Lists;
import dev.sluice.log.changes.DataCommits;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.security.EngineAccessControl;
import dev.sluice.plugin.security.TableAccess;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.view.RefreshRecord.SourceTable;
import dev.sluice.plugin.view.RefreshRecord.SourceView;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.TypeManager;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Holds the record of a view's last refresh against the catalog as a transaction sees it. */
public record Freshness(
        DataCommits commits,
        ViewShapes shapes,
        EngineAccessControl accessControl,
        TypeMapping types,
        TypeManager typeManager,
        CatalogName catalog) {
    private static final Logger LOG = Logger.get(Freshness.class);

    /** Never fails: a view that cannot be judged is not fresh. A grace period does not count. */
    public Optional<FreshView> ifFresh(ConnectorSession session, SluiceTransaction transaction, TableEntry view) {
        try {
            Optional<ViewDefinition> definition = ViewDefinition.of(view);
            if (definition.isPresent()
                    && standing(session, transaction, view) instanceof Standing.Tracked tracked
                    && tracked.isFresh()) {
                return Optional.of(new FreshView(
                        view,
                        definition.get(),
                        transaction.latest(session, view),
                        shape(session, transaction, definition.get()),
                        tracked.sources()));
            }
        } catch (TrinoException e) {
            LOG.debug(e, "The materialized view %s cannot be read", view.name());
        }
        return Optional.empty();
    }

    private Optional<ViewShape> shape(ConnectorSession session, SluiceTransaction transaction, ViewDefinition view) {
        try {
            return Optional.of(shapes.of(session, transaction, view));
        } catch (NoShapeException _) {
            return Optional.empty();
        }
    }

    /** Fails if the view's own definition or log cannot be read. */
    public Standing standing(ConnectorSession session, SluiceTransaction transaction, TableEntry view) {
        ViewDefinition definition = ViewDefinition.of(view).orElseThrow();
        Standing standing = byRecord(session, transaction, definition, transaction.current(session, view));
        return standing instanceof Standing.Tracked
                ? standing
                : readerDependence(transaction, definition.asPlainView(catalog), new HashSet<>())
                        .<Standing>map(Standing.Personal::new)
                        .orElse(standing);
    }

    private Optional<String> readerDependence(
            SluiceTransaction transaction, ConnectorViewDefinition view, Set<SchemaTableName> seen) {
        QueryText text = QueryText.of(view);
        return text.readerDependence()
                .or(() -> text.tables(catalog.toString()).stream()
                        .filter(seen::add)
                        .flatMap(name -> definitionOf(transaction, name).stream())
                        .flatMap(inner -> readerDependence(transaction, inner, seen).stream())
                        .findFirst());
    }

    private Standing byRecord(
            ConnectorSession session, SluiceTransaction transaction, ViewDefinition definition, Snapshot storage) {
        Optional<RefreshRecord> found = RefreshRecord.in(storage.header())
                .filter(record -> definition.id().equals(record.definitionId()));
        if (found.isEmpty()) {
            return new Standing.Unusable("it has not been refreshed since it was created or replaced");
        }
        RefreshRecord record = found.get();
        if (!isIntact(storage, definition, record)) {
            return new Standing.Unusable("something other than a refresh may have changed its storage");
        }
        if (!record.zone().stream().allMatch(session.getTimeZoneKey().getId()::equals)) {
            return new Standing.Unusable(
                    "it was refreshed in another time zone, " + record.zone().orElseThrow());
        }
        if (!record.locale().stream().allMatch(session.getLocale().toLanguageTag()::equals)) {
            return new Standing.Unusable(
                    "it was refreshed with another locale, " + record.locale().orElseThrow());
        }
        Instant refreshed = Instant.ofEpochMilli(record.startedMillis());
        if (record.untracked().isPresent()) {
            return new Standing.Untracked(record.untracked().get(), refreshed);
        }
        try {
            return compare(session, transaction, record, refreshed);
        } catch (TrinoException e) {
            LOG.debug(
                    e,
                    "A source of the materialized view at %s cannot be read",
                    storage.table().root());
            // The query says what is wrong, to those who may know.
            return new Standing.Outdated("one of its sources cannot be read", refreshed);
        }
    }

    private boolean isIntact(Snapshot storage, ViewDefinition definition, RefreshRecord record) {
        return !storage.isStaged()
                && definition.fits(storage.schema(), types)
                && record.storageColumns().equals(Signatures.ofColumns(storage.schema(), Optional.empty(), types))
                && record.storageVersion() < storage.version()
                && (storage.version() == record.storageVersion() + 1
                        || commits.firstAfter(record.storageVersion(), storage, Optional.of(RefreshRecord.DOMAIN))
                                .isEmpty());
    }

    private Standing compare(
            ConnectorSession session, SluiceTransaction transaction, RefreshRecord record, Instant refreshed) {
        for (SourceView view : record.views()) {
            Optional<ConnectorViewDefinition> now = definitionOf(transaction, view.name())
                    .filter(definition -> Signatures.ofView(definition).equals(view.query()));
            if (now.isEmpty()) {
                return new Standing.Outdated("the view %s was dropped or replaced".formatted(view.name()), refreshed);
            }
            Optional<String> restriction = restriction(session, view, now.get());
            if (restriction.isPresent()) {
                return new Standing.Outdated(restriction.get(), refreshed);
            }
        }
        List<SluiceTable> sources = new ArrayList<>();
        List<Standing.Lag> lags = new ArrayList<>();
        for (SourceTable table : record.tables()) {
            Optional<TableEntry> entry =
                    transaction.entry(table.name()).filter(found -> found.view().isEmpty());
            if (entry.isEmpty()) {
                return new Standing.Outdated("the table %s is gone".formatted(table.name()), refreshed);
            }
            Snapshot now = transaction.current(session, entry.get());
            Optional<String> obstacle =
                    obstacle(table, entry.get(), now).or(() -> restriction(session, table, now.schema()));
            if (obstacle.isPresent()) {
                return new Standing.Outdated(obstacle.get(), refreshed);
            }
            SluiceTable source = SluiceTable.of(entry.get(), now);
            sources.add(source);
            commits.firstAfter(table.version(), now, Optional.empty())
                    .ifPresent(change -> lags.add(new Standing.Lag(
                            table,
                            source,
                            change.time().filter(refreshed::isBefore).orElse(refreshed))));
        }
        return new Standing.Tracked(record, sources, lags);
    }

    private Optional<ConnectorViewDefinition> definitionOf(SluiceTransaction transaction, SchemaTableName name) {
        return transaction.metastore().getRelation(name).orElse(null) instanceof TableEntry table
                ? ViewDefinition.of(table).map(view -> view.asPlainView(catalog))
                : transaction.metastore().getView(name);
    }

    private Optional<String> obstacle(SourceTable table, TableEntry entry, Snapshot now) {
        String problem;
        if (!now.header().metadata().id().equals(table.id())
                || !entry.location().equals(table.location())) {
            problem = "%s is another table now";
        } else if (now.isStaged() || now.version() < table.version()) {
            problem = "this transaction sees other rows of %s than the last refresh did";
        } else if (!Signatures.ofColumns(now.schema(), table.words(), types).equals(table.columns())) {
            problem = "the columns of %s have changed";
        } else {
            return Optional.empty();
        }
        return Optional.of(problem.formatted(table.name()));
    }

    /** Present if a row filter or a mask applies to the read, since no one can tell when their results change. */
    public Optional<String> restriction(ConnectorSession session, SourceTable table, TableSchema schema) {
        return restriction(
                session,
                table.name(),
                table.reader(),
                Lists.transform(
                        Signatures.named(schema, table.words()),
                        field -> new ColumnMetadata(field.name(), types.toTrino(field.type()))));
    }

    public Optional<String> restriction(ConnectorSession session, SourceView view, ConnectorViewDefinition definition) {
        return restriction(
                session,
                view.name(),
                view.reader(),
                Lists.transform(
                        definition.getColumns(),
                        column -> new ColumnMetadata(column.getName(), typeManager.getType(column.getType()))));
    }

    private Optional<String> restriction(
            ConnectorSession session, SchemaTableName name, String reader, List<ColumnMetadata> columns) {
        return TableAccess.isRestricted(
                        accessControl.ofOwner(session, reader),
                        name,
                        Lists.transform(columns, ColumnMetadata::getColumnSchema))
                ? Optional.of("%s reads %s through a row filter or a column mask".formatted(reader, name))
                : Optional.empty();
    }
}
