package dev.sluice.log.features;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.SchemaJson;
import dev.sluice.log.schema.TypeWidening;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The features that a table's schema and properties rely on. */
final class UsedFeatures {
    private static final ImmutableMap<String, TableFeature> BY_SWITCH = ImmutableMap.of(
            TableConfiguration.APPEND_ONLY, TableFeature.APPEND_ONLY,
            TableConfiguration.CHANGE_DATA_FEED, TableFeature.CHANGE_DATA_FEED,
            TableConfiguration.DELETION_VECTORS, TableFeature.DELETION_VECTORS,
            TableConfiguration.IN_COMMIT_TIMESTAMPS, TableFeature.IN_COMMIT_TIMESTAMP,
            TableConfiguration.ROW_TRACKING, TableFeature.ROW_TRACKING,
            TableConfiguration.TYPE_WIDENING, TableFeature.TYPE_WIDENING,
            TableConfiguration.VARIANT_SHREDDING, TableFeature.VARIANT_SHREDDING);
    private static final ImmutableMap<String, TableFeature> BY_FIELD_METADATA = ImmutableMap.of(
            "delta.invariants",
            TableFeature.INVARIANTS,
            DeltaField.GENERATION_EXPRESSION,
            TableFeature.GENERATED_COLUMNS,
            DeltaField.IDENTITY_START,
            TableFeature.IDENTITY_COLUMNS,
            DeltaField.DEFAULT,
            TableFeature.COLUMN_DEFAULTS,
            TypeWidening.TYPE_CHANGES,
            TableFeature.TYPE_WIDENING);
    private static final ImmutableMap<DeltaType, TableFeature> BY_TYPE = ImmutableMap.of(
            DeltaPrimitive.TIMESTAMP_NTZ, TableFeature.TIMESTAMP_NTZ,
            DeltaPrimitive.VARIANT, TableFeature.VARIANT_TYPE);
    private static final ImmutableMap<TableFeature, TableFeature> DEPENDENCIES = ImmutableMap.of(
            TableFeature.ROW_TRACKING, TableFeature.DOMAIN_METADATA,
            TableFeature.CLUSTERING, TableFeature.DOMAIN_METADATA,
            TableFeature.VARIANT_SHREDDING, TableFeature.VARIANT_TYPE);

    private UsedFeatures() {}

    /** Those that the metadata uses, those asked for by name, and those that any of them depends on. */
    static Set<TableFeature> of(Metadata metadata, Set<TableFeature> requested) {
        DeltaStruct schema = SchemaJson.parseSchema(metadata.schemaString());
        TableConfiguration configuration = new TableConfiguration(metadata.configuration());
        Set<TableFeature> used = EnumSet.noneOf(TableFeature.class);
        used.addAll(requested);
        used.addAll(Maps.filterKeys(BY_SWITCH, configuration::isEnabled).values());
        used.addAll(
                Maps.filterKeys(BY_TYPE, type -> schema.anyMatch(type::equals)).values());
        for (DeltaField field : schema.allFields()) {
            used.addAll(Maps.filterKeys(BY_FIELD_METADATA, field.metadata()::containsKey)
                    .values());
            if (!field.nullable()) {
                used.add(TableFeature.INVARIANTS);
            }
        }
        if (configuration.columnMappingMode() != ColumnMappingMode.NONE) {
            used.add(TableFeature.COLUMN_MAPPING);
        }
        if (configuration
                .get(TableConfiguration.CHECKPOINT_POLICY)
                .filter("v2"::equalsIgnoreCase)
                .isPresent()) {
            used.add(TableFeature.V2_CHECKPOINT);
        }
        if (metadata.configuration().keySet().stream().anyMatch(SettableProperties::isConstraint)) {
            used.add(TableFeature.CHECK_CONSTRAINTS);
        }
        used.addAll(List.copyOf(Maps.filterKeys(DEPENDENCIES, used::contains).values()));
        return used;
    }
}
