package dev.sluice.datafile.rules;

import static com.google.common.base.Verify.verify;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.error.Failures;
import dev.sluice.log.expression.FieldRules;
import dev.sluice.log.expression.LengthLimits;
import dev.sluice.log.expression.QuotedNames;
import dev.sluice.log.expression.SparkExpression;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.SchemaJson;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.TableHeader;
import io.trino.spi.TrinoException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * What a table demands of new rows.
 *
 * @param conditions invariants and check constraints
 * @param generated generation expressions by column name
 * @param nowMillis the time that all writers of a statement take for the present
 */
public record RowRules(
        List<Condition> conditions, Map<String, String> generated, List<Identity> identities, long nowMillis) {
    public record Condition(String subject, String expression) {
        public static Condition constraint(String name, String expression) {
            return new Condition("check constraint " + name, expression);
        }

        public SparkExpression compile(DeltaStruct schema) {
            return SparkExpression.condition(subject, expression, schema);
        }
    }

    public RowRules {
        conditions = ImmutableList.copyOf(conditions);
        generated = ImmutableMap.copyOf(generated);
        identities = ImmutableList.copyOf(identities);
    }

    /** Refuses a table whose rules Sluice cannot honour. */
    public static RowRules of(TableHeader header) {
        DeltaStruct schema = header.schema().struct();
        RowRules rules = declaredBy(header);
        rules.conditions.forEach(condition -> condition.compile(schema));
        for (DeltaField column : schema.fields()) {
            rules.generation(column, schema);
            LengthLimits.of(column);
        }
        return rules;
    }

    /** The rules as they are written, whether or not Sluice can evaluate them. */
    public static RowRules declaredBy(TableHeader header) {
        DeltaStruct schema = header.schema().struct();
        List<Condition> conditions = new ArrayList<>();
        for (DeltaField field : schema.allFields()) {
            FieldRules.invariant(field)
                    .ifPresent(text -> conditions.add(new Condition("invariant of column " + field.name(), text)));
        }
        new TreeMap<>(header.metadata().configuration()).forEach((key, text) -> {
            if (key.toLowerCase(ENGLISH).startsWith(TableConfiguration.CONSTRAINT_PREFIX)) {
                conditions.add(
                        Condition.constraint(key.substring(TableConfiguration.CONSTRAINT_PREFIX.length()), text));
            }
        });
        DeltaStruct inputs = new DeltaStruct(schema.fields().stream()
                .filter(column -> FieldRules.generation(column).isEmpty())
                .toList());
        // Old Spark releases copied this metadata into tables without the features, where it means nothing.
        Map<String, String> generated = new LinkedHashMap<>();
        List<Identity> identities = new ArrayList<>();
        for (DeltaField column : schema.fields()) {
            if (header.supports(TableFeature.GENERATED_COLUMNS)) {
                // It cannot use a generated column, so such a name in double quotes is a string.
                FieldRules.generation(column)
                        .ifPresent(text -> generated.put(column.name(), QuotedNames.keepMeaning(text, inputs, schema)));
            }
            if (header.supports(TableFeature.IDENTITY_COLUMNS) && FieldRules.isIdentity(column)) {
                identities.add(Identity.of(column));
            }
        }
        return new RowRules(conditions, generated, identities, System.currentTimeMillis());
    }

    /** Drops the metadata that a table's protocol gives no meaning, which a higher protocol would bring to life. */
    public static DeltaStruct withoutDormantRules(TableHeader header, DeltaStruct schema) {
        Predicate<String> meant = key ->
                (header.supports(TableFeature.GENERATED_COLUMNS) || !key.equals(DeltaField.GENERATION_EXPRESSION))
                        && (header.supports(TableFeature.IDENTITY_COLUMNS) || !key.startsWith("delta.identity."));
        return new DeltaStruct(schema.fields().stream()
                .map(field -> new DeltaField(
                        field.name(), field.type(), field.nullable(), Maps.filterKeys(field.metadata(), meant::test)))
                .toList());
    }

    /** The same for a whole definition, whose schema keeps its text if nothing is dropped. */
    public static Metadata withoutDormantRules(TableHeader header, Metadata metadata) {
        return metadata.withSchema(withoutDormantRules(header, SchemaJson.parseSchema(metadata.schemaString())));
    }

    public RowRules at(Instant statementStart) {
        return new RowRules(conditions, generated, identities, statementStart.toEpochMilli());
    }

    public void checkAssignable(Set<String> updatedColumnNames) {
        for (Identity identity : identities) {
            if (updatedColumnNames.contains(identity.column().toLowerCase(ENGLISH))) {
                throw new TrinoException(
                        NOT_SUPPORTED, "The identity column %s cannot be updated".formatted(identity.column()));
            }
        }
    }

    /** The physical paths of the columns whose statistics {@link #finish} reads. */
    public Set<List<String>> requiredStatistics(TableSchema schema) {
        return identities.stream()
                .map(identity -> schema.ref(
                                schema.struct().field(identity.column()).orElseThrow())
                        .physicalPath())
                .collect(toImmutableSet());
    }

    /** The metadata with new high-water marks, if any moved. Two statements that took the same values conflict on it. */
    public List<Action> finish(TableHeader header, List<AddFile> written) {
        TableSchema schema = header.schema();
        List<DeltaField> columns = new ArrayList<>(schema.struct().fields());
        for (Identity identity : identities) {
            DeltaField column = schema.struct().field(identity.column()).orElseThrow();
            identity.markAfter(written.stream().flatMapToLong(file -> bounds(schema, column, file)))
                    .ifPresent(mark -> columns.set(
                            columns.indexOf(column),
                            column.withMetadata(Identity.HIGH_WATER_MARK, LongNode.valueOf(mark))));
        }
        if (columns.equals(schema.struct().fields())) {
            return List.of();
        }
        return List.of(header.metadata().withSchema(new DeltaStruct(columns)));
    }

    private static LongStream bounds(TableSchema schema, DeltaField column, AddFile file) {
        String name = column.physicalName(schema.mappingMode());
        if (schema.isPartitionColumn(column)) {
            return Stream.ofNullable(file.partitionValues().get(name)).mapToLong(Long::parseLong);
        }
        // A file that only gained a deletion vector holds no new value.
        if (file.deletionVector().isPresent()) {
            return LongStream.empty();
        }
        JsonNode statistics =
                Failures.unchecked(() -> LogJson.MAPPER.readTree(file.stats().orElseThrow()));
        verify(
                statistics.path("nullCount").has(name),
                "%s has no statistics for the identity column %s",
                file.path(),
                column.name());
        return Stream.of("minValues", "maxValues")
                .map(kind -> statistics.path(kind).path(name))
                .filter(JsonNode::isIntegralNumber)
                .mapToLong(JsonNode::longValue);
    }

    Optional<SparkExpression> generation(DeltaField column, DeltaStruct schema) {
        return Optional.ofNullable(generated.get(column.name())).map(text -> {
            SparkExpression expression = SparkExpression.value(
                    "generation expression of column " + column.name(), text, schema, column.type());
            if (expression.columns().stream()
                    .anyMatch(index ->
                            generated.containsKey(schema.fields().get(index).name()))) {
                throw new TrinoException(
                        SLUICE_UNSUPPORTED_FEATURE,
                        "The %s uses a generated column".formatted(expression.description()));
            }
            return expression;
        });
    }
}
