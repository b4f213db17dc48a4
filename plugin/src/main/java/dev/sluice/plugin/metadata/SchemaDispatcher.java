package dev.sluice.plugin.metadata;

import dev.sluice.plugin.ddl.Schemas;
import dev.sluice.plugin.ddl.Views;
import dev.sluice.plugin.metastore.Redirects;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RelationColumnsMetadata;
import io.trino.spi.connector.RelationCommentMetadata;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.TrinoPrincipal;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Schemas, what they list, and views. */
interface SchemaDispatcher extends Dispatcher {
    Schemas schemas();

    Listings listings();

    @Override
    default List<String> listSchemaNames(ConnectorSession session) {
        return transaction().metastore().listSchemas();
    }

    @Override
    default boolean schemaExists(ConnectorSession session, String schemaName) {
        return transaction().metastore().getSchema(schemaName).isPresent();
    }

    @Override
    default Map<String, Object> getSchemaProperties(ConnectorSession session, String schemaName) {
        return Schemas.properties(transaction(), schemaName);
    }

    @Override
    default void createSchema(
            ConnectorSession session, String schemaName, Map<String, Object> properties, TrinoPrincipal owner) {
        transaction().checkAutoCommit("CREATE SCHEMA");
        schemas().create(session, transaction(), schemaName, properties, owner);
    }

    @Override
    default void dropSchema(ConnectorSession session, String schemaName, boolean cascade) {
        transaction().checkAutoCommit("DROP SCHEMA");
        schemas().drop(session, transaction(), schemaName, cascade);
    }

    @Override
    default void renameSchema(ConnectorSession session, String source, String target) {
        transaction().checkAutoCommit("ALTER SCHEMA");
        transaction().metastore().renameSchema(source, target);
    }

    @Override
    default List<SchemaTableName> listTables(ConnectorSession session, Optional<String> schemaName) {
        return List.copyOf(getRelationTypes(session, schemaName).keySet());
    }

    @Override
    default Map<SchemaTableName, RelationType> getRelationTypes(ConnectorSession session, Optional<String> schemaName) {
        return listings().relations(transaction(), schemaName);
    }

    @Override
    default Iterator<RelationColumnsMetadata> streamRelationColumns(
            ConnectorSession session, Optional<String> schemaName, UnaryOperator<Set<SchemaTableName>> filter) {
        return listings().columns(session, transaction(), schemaName, filter).iterator();
    }

    @Override
    default Iterator<RelationCommentMetadata> streamRelationComments(
            ConnectorSession session, Optional<String> schemaName, UnaryOperator<Set<SchemaTableName>> filter) {
        return listings().comments(session, transaction(), schemaName, filter).iterator();
    }

    @Override
    default Optional<CatalogSchemaTableName> redirectTable(ConnectorSession session, SchemaTableName name) {
        return Redirects.find(session, transaction().metastore(), name);
    }

    @Override
    default List<SchemaTableName> listViews(ConnectorSession session, Optional<String> schemaName) {
        return views().list(schemaName);
    }

    @Override
    default Map<SchemaTableName, ConnectorViewDefinition> getViews(
            ConnectorSession session, Optional<String> schemaName) {
        return views().definitions(schemaName);
    }

    @Override
    default void createView(
            ConnectorSession session,
            SchemaTableName name,
            ConnectorViewDefinition view,
            Map<String, Object> properties,
            boolean replace) {
        transaction().checkAutoCommit("CREATE VIEW");
        views().create(session, name, view, replace);
    }

    @Override
    default void refreshView(ConnectorSession session, SchemaTableName name, ConnectorViewDefinition view) {
        transaction().checkAutoCommit("ALTER VIEW");
        views().refresh(session, name, view);
    }

    @Override
    default void renameView(ConnectorSession session, SchemaTableName source, SchemaTableName target) {
        transaction().checkAutoCommit("ALTER VIEW");
        transaction().metastore().renameTable(source, target);
    }

    @Override
    default void dropView(ConnectorSession session, SchemaTableName name) {
        transaction().checkAutoCommit("DROP VIEW");
        transaction().metastore().dropView(name);
    }

    @Override
    default void setViewComment(ConnectorSession session, SchemaTableName name, Optional<String> comment) {
        transaction().checkAutoCommit("COMMENT");
        views().setComment(session, name, comment);
    }

    @Override
    default void setViewColumnComment(
            ConnectorSession session, SchemaTableName name, String column, Optional<String> comment) {
        transaction().checkAutoCommit("COMMENT");
        views().setColumnComment(session, name, column, comment);
    }

    private Views views() {
        return new Views(transaction().metastore());
    }
}
