package dev.sluice.plugin.ddl;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import dev.sluice.log.definition.Draft;
import dev.sluice.log.definition.PropertyChanges;
import dev.sluice.log.features.SettableProperties;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.util.Map;
import java.util.Optional;

/** {@code SET PROPERTIES} and {@code COMMENT ON TABLE}. */
public final class TableAlterations {
    private TableAlterations() {}

    public static void setComment(Alteration table, Optional<String> comment) {
        table.draft().setDescription(comment);
        table.commit(new Operation(OperationKind.SET_PROPERTIES)
                .withParameter(
                        "properties",
                        LogJson.newObject().put("comment", comment.orElse(null)).toString()));
    }

    public static void setProperties(Alteration table, Map<String, Optional<Object>> properties) {
        Map<String, Optional<String>> changes =
                TableProperties.toChanges(table.settings().others(properties), table.optionalProperties());
        if (changes.keySet().stream().anyMatch(SettableProperties::isConstraint)) {
            throw new TrinoException(
                    StandardErrorCode.INVALID_TABLE_PROPERTY,
                    "A constraint must be checked against the table's rows. Use ALTER TABLE %s EXECUTE add_constraint or drop_constraint"
                            .formatted(table.name()));
        }
        PropertyChanges.apply(table.draft(), changes);
        changeMapping(table);
        Map<String, String> plain = table.draft().metadata().configuration();
        table.settings().apply(table.draft(), properties);
        MapDifference<String, String> bySettings =
                Maps.difference(plain, table.draft().metadata().configuration());
        bySettings.entriesOnlyOnLeft().keySet().forEach(key -> changes.put(key, Optional.empty()));
        bySettings.entriesOnlyOnRight().forEach((key, value) -> changes.put(key, Optional.of(value)));
        bySettings.entriesDiffering().forEach((key, values) -> changes.put(key, Optional.of(values.rightValue())));
        table.commit(operation(changes));
    }

    private static void changeMapping(Alteration table) {
        Draft draft = table.draft();
        ColumnMappingMode from = table.before().schema().mappingMode();
        ColumnMappingMode to = draft.configuration().columnMappingMode();
        if (from == ColumnMappingMode.NONE && to == ColumnMappingMode.NAME) {
            draft.setSchema(draft.withNextIds(mapping -> mapping.adopt(draft.schema())));
        } else if (from != to) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "column_mapping_mode cannot change from %s to %s, since the table's files would have to be rewritten. It can change only from NONE to NAME"
                            .formatted(from, to));
        }
    }

    private static Operation operation(Map<String, Optional<String>> changes) {
        if (!changes.isEmpty() && changes.values().stream().allMatch(Optional::isEmpty)) {
            return new Operation(OperationKind.UNSET_PROPERTIES)
                    .withParameter("properties", LogJson.toText(changes.keySet()));
        }
        ObjectNode values = LogJson.newObject();
        changes.forEach((key, value) -> values.put(key, value.orElse(null)));
        return new Operation(OperationKind.SET_PROPERTIES).withParameter("properties", values.toString());
    }
}
