package dev.sluice.plugin.metadata;

import static dev.sluice.plugin.metadata.BrokenTable.entry;
import static dev.sluice.plugin.metadata.BrokenTable.readable;

import dev.sluice.log.schema.FieldPath;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.plugin.ddl.Alteration;
import dev.sluice.plugin.ddl.ColumnAlterations;
import dev.sluice.plugin.ddl.DateRangeCheck;
import dev.sluice.plugin.ddl.MaterializedViews;
import dev.sluice.plugin.ddl.TableAlterations;
import dev.sluice.plugin.ddl.TableRemoval;
import dev.sluice.plugin.ddl.TableSettings;
import dev.sluice.plugin.handle.SluiceColumn;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ColumnPosition;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code DROP TABLE}, {@code COMMENT} and the forms of {@code ALTER TABLE} that change a definition. */
interface AlterDispatcher extends Dispatcher {
    record Alterations(TableRemoval removal, TableSettings settings, TypeMapping types, DateRangeCheck dates) {}

    Alterations alterations();

    @Override
    default void dropTable(ConnectorSession session, ConnectorTableHandle table) {
        transaction().checkAutoCommit("DROP TABLE");
        alterations().removal().drop(session, transaction(), entry(table));
    }

    @Override
    default void renameTable(ConnectorSession session, ConnectorTableHandle table, SchemaTableName newName) {
        transaction().checkAutoCommit("ALTER TABLE");
        transaction().metastore().renameTable(entry(table).name(), newName);
    }

    @Override
    default void setTableProperties(
            ConnectorSession session, ConnectorTableHandle table, Map<String, Optional<Object>> properties) {
        TableAlterations.setProperties(alter(session, table), properties);
    }

    @Override
    default void setTableComment(ConnectorSession session, ConnectorTableHandle table, Optional<String> comment) {
        transaction().checkAutoCommit("COMMENT");
        TableAlterations.setComment(alter(session, table), comment);
    }

    @Override
    default void setColumnComment(
            ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, Optional<String> comment) {
        transaction().checkAutoCommit("COMMENT");
        columns(session, table).setComment(path(column), comment);
    }

    @Override
    default void addColumn(
            ConnectorSession session, ConnectorTableHandle table, ColumnMetadata column, ColumnPosition position) {
        columns(session, table).addColumn(column, position);
    }

    @Override
    default void addField(
            ConnectorSession session,
            ConnectorTableHandle table,
            List<String> parent,
            String name,
            Type type,
            boolean ignoreExisting) {
        columns(session, table).addField(new FieldPath(parent), name, type);
    }

    @Override
    default void dropColumn(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column) {
        columns(session, table).drop(path(column));
    }

    @Override
    default void dropField(
            ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, List<String> field) {
        columns(session, table).drop(path(column).append(field));
    }

    @Override
    default void renameColumn(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, String name) {
        columns(session, table).rename(path(column), name);
    }

    @Override
    default void renameField(ConnectorSession session, ConnectorTableHandle table, List<String> field, String name) {
        columns(session, table).rename(new FieldPath(field), name);
    }

    @Override
    default void setColumnType(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, Type type) {
        columns(session, table).setType(path(column), type);
    }

    @Override
    default void setFieldType(ConnectorSession session, ConnectorTableHandle table, List<String> field, Type type) {
        columns(session, table).setType(new FieldPath(field), type);
    }

    @Override
    default void setDefaultValue(
            ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, String literal) {
        columns(session, table).setDefault(path(column), Optional.of(literal));
    }

    @Override
    default void dropDefaultValue(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column) {
        columns(session, table).setDefault(path(column), Optional.empty());
    }

    @Override
    default void dropNotNullConstraint(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column) {
        columns(session, table).dropNotNull(path(column));
    }

    private Alteration alter(ConnectorSession session, ConnectorTableHandle table) {
        transaction().checkAutoCommit("ALTER TABLE");
        MaterializedViews.checkIsTable(entry(table));
        return new Alteration(
                session,
                entry(table).name(),
                transaction().snapshot(session, readable(table)),
                transaction(),
                alterations().settings());
    }

    private ColumnAlterations columns(ConnectorSession session, ConnectorTableHandle table) {
        return new ColumnAlterations(
                alter(session, table), alterations().types(), alterations().dates());
    }

    private static FieldPath path(ColumnHandle column) {
        return FieldPath.ROOT.child(((SluiceColumn) column).ref().displayName());
    }
}
