package dev.sluice.plugin.ddl;

import static io.trino.spi.StandardErrorCode.INVALID_COLUMN_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import dev.sluice.datafile.rules.Identity;
import dev.sluice.log.expression.FieldRules;
import dev.sluice.log.expression.QuotedNames;
import dev.sluice.log.expression.SparkExpression;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.plugin.config.PropertyKinds;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.session.PropertyMetadata;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeSet;

/** The column properties that declare generated and identity columns. A definition must meet the rules that Spark has for one. */
public final class ComputedColumns {
    private static final String GENERATED_AS = "generated_as";
    private static final String IDENTITY = "identity";
    private static final String START = "identity_start";
    private static final String STEP = "identity_step";
    private static final String NOT_NULL = "not_null";

    public static final ImmutableList<PropertyMetadata<?>> PROPERTIES = ImmutableList.of(
            PropertyMetadata.stringProperty(
                    GENERATED_AS, "A Spark SQL expression over other columns that gives the value", null, false),
            PropertyMetadata.stringProperty(
                    IDENTITY,
                    "Numbers the rows: 'always', or 'by_default' where an insert gives no value",
                    null,
                    false),
            PropertyMetadata.longProperty(START, "The first value of an identity column; 1 by default", null, false),
            PropertyMetadata.longProperty(
                    STEP, "The distance between the values of an identity column; 1 by default", null, false),
            PropertyMetadata.booleanProperty(
                    NOT_NULL,
                    "The same as NOT NULL, which Trino cannot show on a generated or identity column",
                    null,
                    false));

    private enum Generation {
        ALWAYS,
        BY_DEFAULT
    }

    private ComputedColumns() {}

    /** A new table's schema, with what the properties of its columns declare. */
    static DeltaStruct declare(DeltaStruct plain, List<ColumnMetadata> columns, List<String> partitionColumns) {
        return new DeltaStruct(Streams.zip(plain.fields().stream(), columns.stream(), (field, column) -> {
                    Map<String, Object> properties = column.getProperties();
                    checkCombination(field, properties);
                    DeltaField declared = Boolean.TRUE.equals(properties.get(NOT_NULL))
                            ? new DeltaField(field.name(), field.type(), false, field.metadata())
                            : field;
                    if (properties.containsKey(IDENTITY)) {
                        return identity(declared, properties, partitionColumns);
                    }
                    return properties.get(GENERATED_AS) instanceof String text
                            ? generated(declared, text, plain, columns)
                            : declared;
                })
                .toList());
    }

    private static void checkCombination(DeltaField field, Map<String, Object> properties) {
        boolean isIdentity = properties.containsKey(IDENTITY);
        if (isIdentity && properties.containsKey(GENERATED_AS)) {
            throw invalid(field, "it cannot have both %s and %s".formatted(GENERATED_AS, IDENTITY));
        }
        if (!isIdentity && (properties.containsKey(START) || properties.containsKey(STEP))) {
            throw invalid(field, "%s and %s need %s = 'always' or 'by_default'".formatted(START, STEP, IDENTITY));
        }
        if (isComputed(properties) && field.text(DeltaField.DEFAULT).isPresent()) {
            throw invalid(field, "a generated or identity column cannot have a DEFAULT");
        }
    }

    private static boolean isComputed(Map<String, Object> properties) {
        return properties.containsKey(IDENTITY) || properties.containsKey(GENERATED_AS);
    }

    private static DeltaField identity(
            DeltaField field, Map<String, Object> properties, List<String> partitionColumns) {
        Generation generation = PropertyKinds.choose(
                IDENTITY, (String) properties.get(IDENTITY), Generation.class, INVALID_COLUMN_PROPERTY);
        long step = (Long) properties.getOrDefault(STEP, 1L);
        if (field.type() != DeltaPrimitive.LONG) {
            throw invalid(field, "an identity column must be a bigint");
        }
        if (step == 0) {
            throw invalid(field, STEP + " cannot be 0");
        }
        if (partitionColumns.stream().anyMatch(field.name()::equalsIgnoreCase)) {
            throw invalid(field, "an identity column cannot partition a table");
        }
        return new Identity(
                        field.name(),
                        (Long) properties.getOrDefault(START, 1L),
                        step,
                        OptionalLong.empty(),
                        generation == Generation.BY_DEFAULT)
                .declare(field);
    }

    private static DeltaField generated(
            DeltaField field, String typed, DeltaStruct schema, List<ColumnMetadata> columns) {
        String text;
        SparkExpression expression;
        try {
            text = QuotedNames.forStoring(typed, schema);
            expression = SparkExpression.of("expression", text, schema);
        } catch (TrinoException e) {
            throw new TrinoException(
                    e::getErrorCode, "Cannot generate the column %s: %s".formatted(field.name(), e.getRawMessage()), e);
        }
        for (int input : expression.columns()) {
            if (isComputed(columns.get(input).getProperties())) {
                throw invalid(
                        field,
                        "%s cannot use %s, which is a generated or identity column"
                                .formatted(GENERATED_AS, columns.get(input).getName()));
            }
        }
        if (expression.isUnrepeatable()) {
            throw invalid(
                    field,
                    GENERATED_AS + " cannot use the current time, since every writer must come to the same value");
        }
        expression.unfitForGeneration().ifPresent(part -> {
            throw invalid(
                    field, "%s cannot use %s, which Spark refuses in a generated column".formatted(GENERATED_AS, part));
        });
        // Spark refuses to write a table in which the two differ, even where one widens to the other.
        if (!nullable(expression.type()).equals(nullable(field.type()))) {
            throw invalid(
                    field,
                    "it is %s, but %s gives %s. Change its type, or write a CAST in the expression"
                            .formatted(
                                    field.type().shortName(),
                                    GENERATED_AS,
                                    expression.type().shortName()));
        }
        return field.withText(DeltaField.GENERATION_EXPRESSION, Optional.of(text));
    }

    /** The type with its fields' names, but without what it says of NULL. */
    private static DeltaType nullable(DeltaType type) {
        return switch (type) {
            case DeltaArray array -> new DeltaArray(nullable(array.elementType()), true);
            case DeltaMap map -> new DeltaMap(nullable(map.keyType()), nullable(map.valueType()), true);
            default -> type.mapFields(field -> new DeltaField(field.name(), nullable(field.type())));
        };
    }

    /** The rows that are there would have no value, and the protocol demands one. */
    static void checkAddable(ColumnMetadata column) {
        if (!column.getProperties().isEmpty()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Cannot add the column %s with %s. Only CREATE TABLE can declare generated and identity columns"
                            .formatted(
                                    column.getName(),
                                    String.join(
                                            " and ",
                                            new TreeSet<>(column.getProperties().keySet()))));
        }
    }

    /** As {@code SHOW CREATE TABLE} shows them. Metadata to which the protocol gives no meaning is left out. */
    public static Map<String, Object> describe(DeltaField field, TableHeader header) {
        Map<String, Object> properties = new LinkedHashMap<>();
        FieldRules.generation(field)
                .filter(_ -> header.supports(TableFeature.GENERATED_COLUMNS))
                .ifPresent(text -> properties.put(GENERATED_AS, text));
        if (FieldRules.isIdentity(field) && header.supports(TableFeature.IDENTITY_COLUMNS)) {
            try {
                Identity identity = Identity.of(field);
                properties.put(
                        IDENTITY,
                        (identity.allowsExplicit() ? Generation.BY_DEFAULT : Generation.ALWAYS)
                                .name()
                                .toLowerCase(ENGLISH));
                properties.put(START, identity.start());
                properties.put(STEP, identity.step());
            } catch (TrinoException _) {
                // Such a table cannot be written, but it must stay readable.
            }
        }
        if (!field.nullable() && FieldRules.isComputed(field)) {
            properties.put(NOT_NULL, true);
        }
        return properties;
    }

    private static TrinoException invalid(DeltaField field, String reason) {
        return new TrinoException(
                INVALID_COLUMN_PROPERTY, "The column %s is not valid: %s".formatted(field.name(), reason));
    }
}
