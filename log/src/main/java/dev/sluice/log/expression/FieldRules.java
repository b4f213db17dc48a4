package dev.sluice.log.expression;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_SCHEMA;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** What a field's metadata says about its values. */
public final class FieldRules {
    private static final String INVARIANT = "delta.invariants";

    private FieldRules() {}

    public static Optional<String> generation(DeltaField field) {
        return field.text(DeltaField.GENERATION_EXPRESSION);
    }

    public static boolean isIdentity(DeltaField field) {
        return field.metadata().containsKey(DeltaField.IDENTITY_START);
    }

    /** Whether a writer can work out its values, so that an insert may leave it out. */
    public static boolean isComputed(DeltaField field) {
        return generation(field).isPresent() || isIdentity(field);
    }

    public static Optional<String> invariant(DeltaField field) {
        return Optional.ofNullable(field.metadata().get(INVARIANT)).map(stored -> {
            String problem = "The invariant of column %s holds no expression: %s".formatted(field.name(), stored);
            try {
                JsonNode text = (stored.isTextual() ? LogJson.MAPPER.readTree(stored.textValue()) : stored)
                        .at("/expression/expression");
                if (!text.isTextual()) {
                    throw new TrinoException(SLUICE_INVALID_SCHEMA, problem);
                }
                return text.textValue();
            } catch (JsonProcessingException e) {
                throw new TrinoException(SLUICE_INVALID_SCHEMA, problem, e);
            }
        });
    }

    /** The field with its generation expression and its invariant respelled, where that changes them. */
    public static DeltaField respelled(DeltaField field, UnaryOperator<String> spelling) {
        DeltaField changed = generation(field)
                .map(text -> field.withText(DeltaField.GENERATION_EXPRESSION, Optional.of(spelling.apply(text))))
                .orElse(field);
        return invariant(field)
                .flatMap(text -> Optional.of(spelling.apply(text)).filter(respelled -> !respelled.equals(text)))
                .map(text -> {
                    ObjectNode stored = LogJson.newObject();
                    stored.putObject("expression").put("expression", text);
                    return changed.withText(INVARIANT, Optional.of(stored.toString()));
                })
                .orElse(changed);
    }

    public static Optional<SparkExpression> defaultValue(DeltaField field) {
        return field.text(DeltaField.DEFAULT)
                .map(text -> SparkExpression.value(
                        "default of column " + field.name(), text, new DeltaStruct(List.of()), field.type()));
    }
}
