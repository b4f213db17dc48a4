package dev.sluice.plugin.write.rules;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.collect.Maps;
import dev.sluice.datafile.rules.RowRules;
import dev.sluice.log.definition.Draft;
import dev.sluice.log.expression.FieldRules;
import dev.sluice.log.expression.QuotedNames;
import dev.sluice.log.expression.References;
import dev.sluice.log.features.SettableProperties;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.snapshot.TableHeader;
import io.trino.spi.TrinoException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** What constraints and generated columns mean for changing columns. */
public final class ColumnRules {
    private ColumnRules() {}

    /** @param verb what would be done to the column or field, such as "drop" */
    public static void checkNotReferenced(TableHeader header, List<String> displayPath, String verb) {
        RowRules rules = RowRules.declaredBy(header);
        Map<String, String> expressions = new LinkedHashMap<>();
        rules.generated()
                .forEach((column, text) ->
                        expressions.put("generation expression of column %s (%s)".formatted(column, text), text));
        rules.conditions()
                .forEach(condition -> expressions.put(
                        "%s (%s)".formatted(condition.subject(), condition.expression()), condition.expression()));
        expressions.forEach((description, text) -> {
            if (References.touches(text, header.schema().struct(), displayPath)) {
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "Cannot %s column %s, because the %s uses it"
                                .formatted(verb, String.join(".", displayPath), description));
            }
        });
    }

    /** Respells the expressions in which a string in double quotes would now name a column. */
    public static void keepMeanings(TableHeader before, Draft draft) {
        DeltaStruct old = before.schema().struct();
        DeltaStruct schema = draft.schema();
        if (schema.fields().stream()
                .map(DeltaField::name)
                .allMatch(name -> old.field(name).isPresent())) {
            return;
        }
        UnaryOperator<String> spelling = text -> QuotedNames.keepMeaning(text, old, schema);
        respellConstraints(draft, (_, text) -> spelling.apply(text));
        draft.setSchema(respelled(schema, spelling));
    }

    /** Gives the constraints of a new table the spelling that all engines read alike. */
    public static void spellConstraints(Draft draft) {
        respellConstraints(
                draft,
                (key, text) ->
                        forStoring(key.substring(TableConfiguration.CONSTRAINT_PREFIX.length()), text, draft.schema()));
    }

    public static String forStoring(String constraint, String text, DeltaStruct schema) {
        try {
            return QuotedNames.forStoring(text, schema);
        } catch (TrinoException e) {
            throw new TrinoException(
                    e::getErrorCode,
                    "Cannot add the check constraint %s (%s): %s".formatted(constraint, text, e.getRawMessage()),
                    e);
        }
    }

    private static void respellConstraints(Draft draft, BinaryOperator<String> spelling) {
        Maps.filterKeys(draft.configuration().properties(), SettableProperties::isConstraint)
                .forEach((key, text) -> {
                    String respelled = spelling.apply(key, text);
                    if (!respelled.equals(text)) {
                        draft.set(key, respelled);
                    }
                });
    }

    private static DeltaStruct respelled(DeltaStruct struct, UnaryOperator<String> spelling) {
        return new DeltaStruct(struct.fields().stream()
                .map(field -> field.type() instanceof DeltaStruct nested
                        ? field.withType(respelled(nested, spelling))
                        : field)
                .map(field -> FieldRules.respelled(field, spelling))
                .toList());
    }
}
