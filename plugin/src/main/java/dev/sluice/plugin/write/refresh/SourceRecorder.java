package dev.sluice.plugin.write.refresh;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.Sets;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.ViewRefresh;
import dev.sluice.plugin.transaction.ViewRefresh.SeenView;
import dev.sluice.plugin.view.Freshness;
import dev.sluice.plugin.view.LocaleUse;
import dev.sluice.plugin.view.QueryText;
import dev.sluice.plugin.view.RefreshRecord;
import dev.sluice.plugin.view.RefreshRecord.SourceTable;
import dev.sluice.plugin.view.RefreshRecord.SourceView;
import dev.sluice.plugin.view.Signatures;
import dev.sluice.plugin.view.Standing;
import dev.sluice.plugin.view.ViewDefinition;
import dev.sluice.plugin.view.ZoneUse;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.type.TimeWithTimeZoneType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Makes the record of one refresh from all that Trino looked up for its query. */
final class SourceRecorder {
    private final ConnectorSession session;
    private final SluiceTransaction transaction;
    private final ViewRefresh refresh;
    private final Freshness freshness;
    private final ViewDefinition definition;
    private final List<QueryText> queries = new ArrayList<>();
    private final Set<SourceTable> tables = new LinkedHashSet<>();
    private final Set<SourceView> views = new LinkedHashSet<>();
    private final Set<String> zonedColumns = new HashSet<>();
    private final List<String> untracked = new ArrayList<>();
    private boolean inheritsZone;
    private boolean inheritsLocale;

    SourceRecorder(ConnectorSession session, SluiceTransaction transaction, ViewRefresh refresh, Freshness freshness) {
        this.session = session;
        this.transaction = transaction;
        this.refresh = refresh;
        this.freshness = freshness;
        this.definition = ViewDefinition.of(refresh.view()).orElseThrow();
        queries.add(QueryText.of(definition.asPlainView(freshness.catalog())));
        refresh.seenViews().forEach(this::addView);
    }

    /** @param doubt why Trino holds the rows to depend on more than these tables, if it does */
    RefreshRecord record(List<ConnectorTableHandle> sources, Optional<String> doubt, Snapshot storage) {
        queries.forEach(query -> freshness.shapes().untracked(query).ifPresent(untracked::add));
        doubt.ifPresent(untracked::add);
        for (ConnectorTableHandle source : sources) {
            if (!(source instanceof SluiceTable table)) {
                untracked.add("it reads something other than a table");
            } else if (table.entry().view().isPresent()) {
                addSourcesOf(table.entry());
            } else if (!refresh.isOf(table.name())) {
                addTable(table.entry());
            }
        }
        return new RefreshRecord(
                RefreshRecord.VERSION,
                definition.id(),
                storage.version(),
                Signatures.ofColumns(storage.schema(), Optional.empty(), freshness.types()),
                session.getStart().toEpochMilli(),
                Optional.of(session.getTimeZoneKey().getId())
                        .filter(_ -> inheritsZone || ZoneUse.matters(queries, zonedColumns)),
                Optional.of(session.getLocale().toLanguageTag())
                        .filter(_ -> inheritsLocale || queries.stream().anyMatch(LocaleUse::matters)),
                untracked.stream().findFirst(),
                List.copyOf(tables),
                List.copyOf(views));
    }

    private void addView(SeenView seen) {
        SourceView view = new SourceView(seen.name(), seen.reader(), Signatures.ofView(seen.definition()));
        views.add(view);
        queries.add(QueryText.of(seen.definition()));
        freshness.restriction(session, view, seen.definition()).ifPresent(untracked::add);
        seen.definition()
                .getColumns()
                .forEach(column ->
                        noteIfZoned(column.getName(), freshness.typeManager().getType(column.getType())));
    }

    /** A past version is recorded as the latest, so that the view is stale too often rather than too seldom. */
    private void addTable(TableEntry entry) {
        Snapshot read = transaction.latest(session, entry);
        Optional<Set<String>> words = queries.stream()
                .map(QueryText::words)
                .reduce((first, second) -> first.flatMap(
                        some -> second.map(more -> Sets.union(some, more).immutableCopy())))
                .orElseThrow();
        Signatures.named(read.schema(), words)
                .forEach(field -> noteIfZoned(field.name(), freshness.types().toTrino(field.type())));
        for (ConnectorSession reader : transaction.statement(session).readersOf(entry.name())) {
            SourceTable table = new SourceTable(
                    entry.name(),
                    reader.getUser(),
                    entry.location(),
                    read.header().metadata().id(),
                    read.version(),
                    words,
                    Signatures.ofColumns(read.schema(), words, freshness.types()),
                    definition
                            .sourceTypes()
                            .flatMap(_ ->
                                    read.loadTotals().rows().stream().boxed().findAny()));
            if (tables.add(table)) {
                freshness.restriction(session, table, read.schema()).ifPresent(untracked::add);
            }
        }
    }

    /** The rows of a fresh view depend on what its own did. */
    private void addSourcesOf(TableEntry view) {
        if (freshness.standing(session, transaction, view) instanceof Standing.Tracked inner) {
            tables.addAll(inner.record().tables());
            views.addAll(inner.record().views());
            inheritsZone |= inner.record().zone().isPresent();
            inheritsLocale |= inner.record().locale().isPresent();
        } else {
            untracked.add("%s changed during the refresh".formatted(view.name()));
        }
    }

    private void noteIfZoned(String column, Type type) {
        if (TypeParts.leaves(type)
                .anyMatch(leaf -> leaf instanceof TimestampWithTimeZoneType || leaf instanceof TimeWithTimeZoneType)) {
            zonedColumns.add(column.toLowerCase(ENGLISH));
        }
    }
}
