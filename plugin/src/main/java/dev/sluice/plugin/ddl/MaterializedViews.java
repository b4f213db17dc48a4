package dev.sluice.plugin.ddl;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.collect.Maps;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.view.NoShapeException;
import dev.sluice.plugin.view.QueryText;
import dev.sluice.plugin.view.ViewDefinition;
import dev.sluice.plugin.view.ViewDefinition.Column;
import dev.sluice.plugin.view.ViewShape;
import dev.sluice.plugin.view.ViewShapes;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition.WhenStaleBehavior;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.MaterializedViewNotFoundException;
import io.trino.spi.connector.SaveMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeId;
import io.trino.spi.type.TypeManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Creates and alters materialized views: the storage first, then the definition that makes it a view. */
public record MaterializedViews(
        TableCreation creation,
        ViewShapes shapes,
        TableProperties properties,
        TypeMapping types,
        TypeManager typeManager,
        CatalogName catalog) {
    /** Empty for any other name. */
    public static Optional<TableEntry> find(SluiceTransaction transaction, SchemaTableName name) {
        return transaction.metastore().getRelation(name).orElse(null) instanceof TableEntry table
                        && table.view().isPresent()
                ? Optional.of(table)
                : Optional.empty();
    }

    public static TableEntry existing(SluiceTransaction transaction, SchemaTableName name) {
        return find(transaction, name).orElseThrow(() -> new MaterializedViewNotFoundException(name));
    }

    /** For the statements on tables that Trino does not keep from a view's storage. */
    public static void checkIsTable(TableEntry table) {
        if (table.view().isPresent()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "%s is a materialized view. Change it with CREATE OR REPLACE MATERIALIZED VIEW"
                            .formatted(table.name()));
        }
    }

    public void create(
            ConnectorSession session,
            SluiceTransaction transaction,
            SchemaTableName name,
            ConnectorMaterializedViewDefinition view,
            Map<String, Object> tableProperties,
            SaveMode saveMode) {
        boolean exists = find(transaction, name).isPresent();
        if (exists && saveMode == SaveMode.IGNORE) {
            return;
        }
        if (transaction.metastore().getRelation(name).isPresent() && !(exists && saveMode == SaveMode.REPLACE)) {
            throw new TrinoException(
                    StandardErrorCode.ALREADY_EXISTS,
                    (exists
                                    ? "The materialized view %s already exists"
                                    : "%s already exists, and is not a materialized view")
                            .formatted(name));
        }
        ViewDefinition definition = define(session, transaction, view, TableProperties.partitionedBy(tableProperties));
        List<ColumnMetadata> columns = definition.storageColumns().stream()
                .map(column -> new ColumnMetadata(column.name(), typeManager.getType(TypeId.of(column.storedType()))))
                .toList();
        creation.createView(
                session,
                transaction,
                new ConnectorTableMetadata(name, columns, tableProperties, view.getComment()),
                definition.toJson(),
                exists);
    }

    private ViewDefinition define(
            ConnectorSession session,
            SluiceTransaction transaction,
            ConnectorMaterializedViewDefinition view,
            List<String> partitionColumns) {
        QueryText text = new QueryText(view.getOriginalSql(), view.getCatalog(), view.getSchema());
        List<ColumnMetadata> shown = view.getColumns().stream()
                .map(column -> new ColumnMetadata(column.getName(), typeManager.getType(column.getType())))
                .toList();
        List<Column> columns;
        Optional<String> sourceTypes;
        try {
            ViewShape shape = shapes.analyze(session, transaction, text, shown);
            columns = shape.outputs().stream()
                    .map(output -> column(output.name(), output.type(), shape.showsStoredValues(output)))
                    .toList();
            sourceTypes = Optional.of(ViewShapes.sourceTypes(text, shape));
        } catch (NoShapeException _) {
            columns = shown.stream()
                    .map(column -> column(column.getName(), column.getType(), false))
                    .toList();
            sourceTypes = Optional.empty();
        }
        return new ViewDefinition(
                ViewDefinition.VERSION,
                UUID.randomUUID().toString(),
                view.getOriginalSql(),
                view.getCatalog().filter(name -> !name.equals(catalog.toString())),
                view.getSchema(),
                view.getPath(),
                view.getOwner().orElse(session.getUser()),
                columns.subList(0, shown.size()),
                columns.subList(shown.size(), columns.size()),
                partitionColumns,
                sourceTypes,
                view.getComment(),
                view.getGracePeriod().map(Duration::toMillis),
                view.getWhenStaleBehavior().equals(Optional.of(WhenStaleBehavior.FAIL)));
    }

    private Column column(String name, Type type, boolean isFromTable) {
        return new Column(
                name,
                type.getTypeId().getId(),
                StoredTypes.of(type, isFromTable, types).getTypeId().getId(),
                Optional.empty());
    }

    public static void setColumnComment(
            SluiceTransaction transaction, SchemaTableName name, String column, Optional<String> comment) {
        TableEntry view = existing(transaction, name);
        transaction
                .metastore()
                .redefineView(
                        view,
                        ViewDefinition.of(view)
                                .orElseThrow()
                                .withColumnComment(column, comment)
                                .toJson());
    }

    /** Those that would create the view again. */
    public Map<String, Object> properties(
            ConnectorSession session, SluiceTransaction transaction, SchemaTableName name) {
        TableEntry view = existing(transaction, name);
        Snapshot storage = transaction.latest(session, view);
        return Maps.filterKeys(
                properties.describe(storage.header().apartFromCatalog(storage.table()), view.location()),
                key -> !view.managed() || !key.equals(TableProperties.LOCATION));
    }
}
