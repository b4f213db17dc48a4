package dev.sluice.plugin.unity;

import static io.trino.spi.StandardErrorCode.INVALID_VIEW;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.inject.Inject;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.SchemaJson;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.plugin.unity.api.UnityTable;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.CatalogSchemaName;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.ConnectorViewDefinition.ViewColumn;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.TypeId;
import io.trino.spi.type.TypeManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Trino's views as the catalog keeps them: the SQL, comments and columns where every tool looks, and the rest in properties. */
record UnityViews(TypeManager typeManager, TypeMapping types, CatalogName catalog) {
    private static final String DIALECT = "dialect";
    private static final String TRINO = "trino";
    private static final String VERSION = "sluice.view.version";
    private static final String CURRENT_VERSION = "1";
    private static final String CATALOG = "sluice.view.catalog";
    private static final String SCHEMA = "sluice.view.schema";
    private static final String PATH = "sluice.view.path";
    /** The user with whose rights it runs. Without one it runs with the caller's. */
    private static final String OWNER = "sluice.view.owner";
    /** In a column's metadata, since Delta's types cannot name all of Trino's. */
    private static final String TYPE = "sluice.view.type";

    @Inject
    UnityViews {}

    static boolean isTrinos(UnityTable table) {
        return table.kind() == UnityTable.Kind.VIEW
                && TRINO.equalsIgnoreCase(table.properties().get(DIALECT));
    }

    ObjectNode write(ConnectorViewDefinition view) {
        ObjectNode json = LogJson.newObject().put("view_definition", view.getOriginalSql());
        view.getComment().ifPresent(comment -> json.put("comment", comment));
        ObjectNode properties = json.putObject("properties").put(DIALECT, TRINO).put(VERSION, CURRENT_VERSION);
        view.getCatalog().ifPresent(name -> properties.put(CATALOG, name));
        view.getSchema().ifPresent(name -> properties.put(SCHEMA, name));
        view.getOwner().ifPresent(name -> properties.put(OWNER, name));
        for (int index = 0; index < view.getPath().size(); index++) {
            CatalogSchemaName step = view.getPath().get(index);
            properties
                    .put(pathKey(index, "catalog"), step.getCatalogName())
                    .put(pathKey(index, "schema"), step.getSchemaName());
        }
        ArrayNode columns = json.putArray("columns");
        view.getColumns().forEach(column -> columns.add(write(column).put("position", columns.size())));
        return json;
    }

    private ObjectNode write(ViewColumn column) {
        DeltaType type = nearest(column.getType());
        DeltaField field = new DeltaField(column.getName(), type)
                .withText(DeltaField.COMMENT, column.getComment())
                .withText(TYPE, Optional.of(column.getType().getId()));
        JsonNode json = SchemaJson.toNode(new DeltaStruct(List.of(field)))
                .path("fields")
                .get(0);
        String kind = json.path("type")
                .path("type")
                .asText(json.path("type").asText())
                .replaceFirst("\\(.*", "");
        return LogJson.newObject()
                .put("name", column.getName())
                .put("type_name", kind.equals("integer") ? "INT" : kind.toUpperCase(ENGLISH))
                .put("type_text", typeManager.getType(column.getType()).getDisplayName())
                .put("type_json", json.toString())
                .put("nullable", true)
                .put("comment", column.getComment().orElse(null));
    }

    private DeltaType nearest(TypeId type) {
        try {
            return types.toDelta(typeManager.getType(type));
        } catch (TrinoException _) {
            return DeltaPrimitive.STRING;
        }
    }

    /** One that another tool has made takes its names to be in its own schema. */
    ConnectorViewDefinition read(UnityTable view) {
        Map<String, String> properties = view.properties();
        SchemaTableName name = new SchemaTableName(view.schema(), view.name());
        boolean isOurs = properties.containsKey(VERSION);
        if (isOurs && !properties.get(VERSION).equals(CURRENT_VERSION)) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "The view %s is stored in format %s, which needs a later Sluice"
                            .formatted(name, properties.get(VERSION)));
        }
        if (view.query().isEmpty() || view.columns().isEmpty()) {
            throw new TrinoException(
                    INVALID_VIEW, "Unity Catalog has no query or no readable columns for the view " + name);
        }
        List<CatalogSchemaName> path = new ArrayList<>();
        while (properties.containsKey(pathKey(path.size(), "schema"))) {
            path.add(new CatalogSchemaName(
                    properties.getOrDefault(pathKey(path.size(), "catalog"), catalog.toString()),
                    properties.get(pathKey(path.size(), "schema"))));
        }
        Optional<String> owner = Optional.ofNullable(properties.get(OWNER));
        return new ConnectorViewDefinition(
                view.query().get(),
                Optional.ofNullable(isOurs ? properties.get(CATALOG) : catalog.toString()),
                Optional.ofNullable(isOurs ? properties.get(SCHEMA) : name.getSchemaName()),
                SchemaJson.parseSchema(view.description().schema()).fields().stream()
                        .map(this::read)
                        .toList(),
                view.comment(),
                owner,
                owner.isEmpty(),
                path);
    }

    private ViewColumn read(DeltaField field) {
        return new ViewColumn(
                field.name(),
                field.text(TYPE)
                        .map(TypeId::of)
                        .orElseGet(() -> types.toTrino(field.type()).getTypeId()),
                field.comment());
    }

    private static String pathKey(int index, String part) {
        return "%s.%s.%s".formatted(PATH, index, part);
    }
}
