package dev.sluice.plugin.read.rewrite;

import com.google.common.collect.Maps;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.security.EngineAccessControl;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.view.NoShapeException;
import dev.sluice.plugin.view.ViewDefinition;
import dev.sluice.plugin.view.ViewShape;
import dev.sluice.plugin.view.ViewShapes;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Notes views in the metastore entry of their table, which a query reads anyway. Whoever defines a view chooses where
 * its rows lie and may be able to forge them, so only the views of those who could change the table itself are noted.
 * A note that cannot be written fails no statement.
 */
public record ViewLinks(ViewShapes shapes, EngineAccessControl accessControl) {
    private static final Logger LOG = Logger.get(ViewLinks.class);

    /** For a view that is being refreshed, or has got a new name. */
    public void link(ConnectorSession session, SluiceTransaction transaction, TableEntry view) {
        update(session, transaction, view, true);
    }

    /** For a view that has been dropped or replaced. */
    public void unlink(ConnectorSession session, SluiceTransaction transaction, TableEntry view) {
        update(session, transaction, view, false);
    }

    private void update(ConnectorSession session, SluiceTransaction transaction, TableEntry view, boolean exists) {
        try {
            ViewDefinition definition = ViewDefinition.of(view).orElseThrow();
            ViewShape shape = shapes.of(session, transaction, definition);
            if (Summaries.summarizes(shape)) {
                TableEntry table =
                        transaction.existing(shape.sources().getFirst().name());
                Optional<ViewLink> link = exists && mayChange(session, definition.owner(), table.name())
                        ? Optional.of(ViewLink.of(view.name(), columnsOf(shape)))
                        : Optional.empty();
                store(transaction, table, definition.id(), link.map(ViewLink::toJson));
            }
        } catch (NoShapeException e) {
            LOG.debug(e, "The materialized view %s answers no queries", view.name());
        } catch (TrinoException e) {
            LOG.warn("The table of the materialized view %s cannot be told of it: %s", view.name(), e.getMessage());
        }
    }

    private boolean mayChange(ConnectorSession session, String owner, SchemaTableName table) {
        try {
            accessControl.ofOwner(session, owner).checkCanInsertIntoTable(null, table, Optional.empty());
            return true;
        } catch (AccessDeniedException _) {
            return false;
        }
    }

    private static List<String> columnsOf(ViewShape shape) {
        return Stream.concat(
                        shape.filter().stream(), shape.outputs().stream().flatMap(output -> output.argument().stream()))
                .flatMap(ViewLinks::nodes)
                .flatMap(node ->
                        node instanceof Expression expression ? shape.column(expression).stream() : Stream.empty())
                .map(ViewShape.SourceColumn::name)
                .distinct()
                .toList();
    }

    private static Stream<Node> nodes(Node node) {
        return Stream.concat(Stream.of(node), node.getChildren().stream().flatMap(ViewLinks::nodes));
    }

    /** It takes the chance to drop the notes of views that went unnoticed. */
    private static void store(SluiceTransaction transaction, TableEntry table, String id, Optional<String> link) {
        Map<String, String> known = transaction.metastore().getViewLinks(table);
        if (link.equals(Optional.ofNullable(known.get(id)))) {
            return;
        }
        List<String> dead = List.copyOf(Maps.filterEntries(
                        known,
                        other -> ViewLink.parse(other.getValue())
                                .filter(found ->
                                        found.find(transaction, other.getKey()).isEmpty())
                                .isPresent())
                .keySet());
        transaction.metastore().changeViewLinks(table, links -> {
            Map<String, String> changed = new HashMap<>(links);
            dead.forEach(changed::remove);
            changed.compute(id, (_, _) -> link.orElse(null));
            return changed;
        });
    }
}
