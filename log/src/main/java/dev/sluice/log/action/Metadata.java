package dev.sluice.log.action;

import com.google.common.collect.ImmutableMap;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.SchemaRewrite;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

public record Metadata(
        String id,
        Optional<String> name,
        Optional<String> description,
        String formatProvider,
        Map<String, String> formatOptions,
        String schemaString,
        List<String> partitionColumns,
        Map<String, String> configuration,
        OptionalLong createdTime,
        UnknownFields unknownFields)
        implements Action {

    public static final String PARQUET = "parquet";

    public Metadata withConfiguration(Map<String, String> properties) {
        return new Metadata(
                id,
                name,
                description,
                formatProvider,
                formatOptions,
                schemaString,
                partitionColumns,
                ImmutableMap.copyOf(properties),
                createdTime,
                unknownFields);
    }

    /** The only way to change a schema, since it keeps what the types do not show of the text. */
    public Metadata withSchema(DeltaStruct schema) {
        return new Metadata(
                id,
                name,
                description,
                formatProvider,
                formatOptions,
                SchemaRewrite.apply(schemaString, schema),
                partitionColumns,
                configuration,
                createdTime,
                unknownFields);
    }

    /** Sets some properties and keeps the rest. */
    public Metadata withProperties(Map<String, String> properties) {
        return withConfiguration(ImmutableMap.<String, String>builder()
                .putAll(configuration)
                .putAll(properties)
                .buildKeepingLast());
    }
}
