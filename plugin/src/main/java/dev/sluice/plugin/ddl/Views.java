package dev.sluice.plugin.ddl;

import com.google.common.collect.ImmutableMap;
import dev.sluice.metastore.Metastore;
import dev.sluice.plugin.metastore.Relations;
import io.airlift.log.Logger;
import io.trino.metastore.TableInfo;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.ConnectorViewDefinition.ViewColumn;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.ViewNotFoundException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Views, kept in the metastore in the form that Trino's own connectors use. */
public record Views(Metastore metastore) {
    private static final Logger LOG = Logger.get(Views.class);

    public List<SchemaTableName> list(Optional<String> schema) {
        return schema.map(List::of).orElseGet(metastore::listSchemas).stream()
                .flatMap(name -> Relations.listVisible(metastore, name).stream())
                .filter(relation -> relation.extendedRelationType() == TableInfo.ExtendedRelationType.TRINO_VIEW)
                .map(TableInfo::tableName)
                .toList();
    }

    /** A view that cannot be read is left out rather than fail the list. */
    public Map<SchemaTableName, ConnectorViewDefinition> definitions(Optional<String> schema) {
        ImmutableMap.Builder<SchemaTableName, ConnectorViewDefinition> views = ImmutableMap.builder();
        for (SchemaTableName name : list(schema)) {
            try {
                metastore.getView(name).ifPresent(view -> views.put(name, view));
            } catch (RuntimeException e) {
                LOG.warn("The view %s is not described in a listing: %s", name, e.getMessage());
            }
        }
        return views.buildKeepingLast();
    }

    public void create(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition view, boolean replace) {
        if (metastore.getSchema(name.getSchemaName()).isEmpty()) {
            throw new SchemaNotFoundException(name.getSchemaName());
        }
        metastore.createView(name, view, replace, session.getUser(), session.getQueryId());
    }

    public void setComment(ConnectorSession session, SchemaTableName name, Optional<String> comment) {
        change(session, name, view -> copy(view, view.getColumns(), comment));
    }

    public void setColumnComment(
            ConnectorSession session, SchemaTableName name, String columnName, Optional<String> comment) {
        change(
                session,
                name,
                view -> copy(
                        view,
                        view.getColumns().stream()
                                .map(column -> column.getName().equalsIgnoreCase(columnName)
                                        ? new ViewColumn(column.getName(), column.getType(), comment)
                                        : column)
                                .toList(),
                        view.getComment()));
    }

    public void refresh(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition refreshed) {
        change(session, name, _ -> refreshed);
    }

    /** A view runs with its owner's rights, so whoever changes it must not become its owner. */
    private void change(ConnectorSession session, SchemaTableName name, UnaryOperator<ConnectorViewDefinition> change) {
        ConnectorViewDefinition view = metastore.getView(name).orElseThrow(() -> new ViewNotFoundException(name));
        metastore.createView(
                name, change.apply(view), true, view.getOwner().orElse(session.getUser()), session.getQueryId());
    }

    private static ConnectorViewDefinition copy(
            ConnectorViewDefinition view, List<ViewColumn> columns, Optional<String> comment) {
        return new ConnectorViewDefinition(
                view.getOriginalSql(),
                view.getCatalog(),
                view.getSchema(),
                columns,
                comment,
                view.getOwner(),
                view.isRunAsInvoker(),
                view.getPath());
    }
}
