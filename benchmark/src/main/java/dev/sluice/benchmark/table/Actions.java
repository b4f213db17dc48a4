package dev.sluice.benchmark.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializerBase;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** The log's actions as nested maps, which are written both as JSON and as the rows of a checkpoint. */
final class Actions {
    static final Instant START = Instant.parse("2025-01-01T00:00:00Z");

    private static final DateTimeFormatter MILLISECONDS =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX").withZone(ZoneOffset.UTC);
    private static final ObjectMapper JSON = JsonMapper.builder()
            .addModule(new SimpleModule()
                    .addSerializer(LocalDate.class, ToStringSerializer.instance)
                    .addSerializer(Instant.class, new ToStringSerializerBase(Instant.class) {
                        @Override
                        public String valueToString(Object time) {
                            return MILLISECONDS.format((Instant) time);
                        }
                    }))
            .build();

    private Actions() {}

    static Map<String, Object> protocol() {
        return Map.of("protocol", ImmutableMap.of("minReaderVersion", 1, "minWriterVersion", 3));
    }

    static Map<String, Object> metadata(List<Column> columns, List<Column> partitionColumns, StatisticsFormat format) {
        List<?> fields = Stream.concat(columns.stream(), partitionColumns.stream())
                .map(column -> ImmutableMap.of(
                        "name",
                        column.name(),
                        "type",
                        column.type().deltaName(),
                        "nullable",
                        true,
                        "metadata",
                        Map.of()))
                .toList();
        String schema = json(ImmutableMap.of("type", "struct", "fields", fields));
        return Map.of(
                "metaData",
                ImmutableMap.of(
                        "id", UUID.nameUUIDFromBytes(schema.getBytes(UTF_8)).toString(),
                        "format", ImmutableMap.of("provider", "parquet", "options", Map.of()),
                        "schemaString", schema,
                        "partitionColumns",
                                partitionColumns.stream().map(Column::name).toList(),
                        "configuration",
                                ImmutableMap.of(
                                        "delta.checkpoint.writeStatsAsJson",
                                                Boolean.toString(format == StatisticsFormat.JSON),
                                        "delta.checkpoint.writeStatsAsStruct",
                                                Boolean.toString(format == StatisticsFormat.STRUCT)),
                        "createdTime", START.toEpochMilli()));
    }

    static Map<String, Object> commitInfo(long version) {
        return Map.of(
                "commitInfo",
                ImmutableMap.of(
                        "timestamp",
                        START.plusSeconds(version).toEpochMilli(),
                        "operation",
                        "WRITE",
                        "operationParameters",
                        Map.of("mode", "Append"),
                        "isBlindAppend",
                        true));
    }

    static Map<String, Object> add(DataFile file) {
        return Map.of("add", addFields(file, StatisticsFormat.JSON).buildOrThrow());
    }

    /** With typed partition values too, as Spark writes them, which let a reader skip parts of the checkpoint. */
    static Map<String, Object> checkpointAdd(DataFile file, StatisticsFormat format) {
        return Map.of(
                "add",
                addFields(file, format)
                        .put("partitionValues_parsed", file.partition())
                        .buildOrThrow());
    }

    private static ImmutableMap.Builder<String, Object> addFields(DataFile file, StatisticsFormat format) {
        ImmutableMap.Builder<String, Object> add = ImmutableMap.<String, Object>builder()
                .put("path", file.name())
                .put("partitionValues", Maps.transformValues(file.partition(), Object::toString))
                .put("size", file.size())
                .put(
                        "modificationTime",
                        START.toEpochMilli()
                                + Scatter.below(
                                        Duration.ofDays(300).toMillis(),
                                        file.name().hashCode(),
                                        0))
                .put("dataChange", true);
        if (format == StatisticsFormat.JSON) {
            add.put("stats", json(file.statistics().toStruct()));
        } else {
            add.put("stats_parsed", file.statistics().toStruct());
        }
        return add;
    }

    static String json(Object value) {
        try {
            return JSON.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
