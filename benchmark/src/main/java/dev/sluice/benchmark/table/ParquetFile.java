package dev.sluice.benchmark.table;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;

import com.google.common.collect.Maps;
import io.airlift.units.DataSize;
import io.trino.parquet.writer.ParquetSchemaConverter;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes plain Java values with Spark's usual choices: Snappy, and dictionary or plain encoding. */
final class ParquetFile implements Closeable {
    static final DataSize USUAL_ROW_GROUPS = DataSize.of(128, DataSize.Unit.MEGABYTE);

    private final List<Type> types;
    private final PageBuilder page;
    private final ParquetWriter writer;

    ParquetFile(Path file, RowType rowType, DataSize rowGroups) throws IOException {
        types = rowType.getTypeParameters();
        page = new PageBuilder(types);
        List<String> names = rowType.getFields().stream()
                .map(field -> field.getName().orElseThrow())
                .toList();
        ParquetSchemaConverter converter = new ParquetSchemaConverter(types, names, false, false);
        // A Delta timestamp is adjusted to UTC, which the converter has no type for: its microseconds go in as numbers.
        MessageType schema = MessageTypeParser.parseMessageType(
                converter.getMessageType().toString().replace("TIMESTAMP(MICROS,false)", "TIMESTAMP(MICROS,true)"));
        writer = new ParquetWriter(
                new BufferedOutputStream(Files.newOutputStream(file)),
                schema,
                Maps.transformValues(
                        converter.getPrimitiveTypes(), type -> type.equals(TIMESTAMP_MICROS) ? BIGINT : type),
                ParquetWriterOptions.builder()
                        .setMaxBlockSize(rowGroups)
                        .setUseDeltaLengthByteArrayEncoding(false)
                        .build(),
                CompressionCodec.SNAPPY,
                "benchmark",
                Optional.empty(),
                Optional.empty());
    }

    /** A struct is given as a map from its field names; fields that it lacks are null. */
    void write(IntFunction<Object> valueOfColumn) throws IOException {
        page.declarePosition();
        for (int column = 0; column < types.size(); column++) {
            append(types.get(column), page.getBlockBuilder(column), valueOfColumn.apply(column));
        }
        if (page.isFull()) {
            flush();
        }
    }

    @Override
    public void close() throws IOException {
        try (writer) {
            flush();
        }
    }

    private void flush() throws IOException {
        writer.write(page.build());
        page.reset();
    }

    private static void append(Type type, BlockBuilder block, Object value) {
        switch (value) {
            case null -> block.appendNull();
            case Boolean flag -> type.writeBoolean(block, flag);
            case Double number -> type.writeDouble(block, number);
            case BigDecimal number ->
                type.writeLong(block, number.unscaledValue().longValueExact());
            case Number number -> type.writeLong(block, number.longValue());
            case String text -> type.writeSlice(block, utf8Slice(text));
            case LocalDate day -> type.writeLong(block, day.toEpochDay());
            case Instant time -> type.writeLong(block, ChronoUnit.MICROS.between(Instant.EPOCH, time));
            case List<?> elements ->
                ((ArrayBlockBuilder) block)
                        .buildEntry(builder -> elements.forEach(
                                element -> append(((ArrayType) type).getElementType(), builder, element)));
            case Map<?, ?> entries
            when type instanceof MapType map ->
                ((MapBlockBuilder) block)
                        .buildEntry((keys, values) -> entries.forEach((key, entry) -> {
                            append(map.getKeyType(), keys, key);
                            append(map.getValueType(), values, entry);
                        }));
            case Map<?, ?> struct ->
                ((RowBlockBuilder) block).buildEntry(builders -> {
                    List<RowType.Field> fields = ((RowType) type).getFields();
                    for (int index = 0; index < fields.size(); index++) {
                        RowType.Field field = fields.get(index);
                        append(
                                field.getType(),
                                builders.get(index),
                                struct.get(field.getName().orElseThrow()));
                    }
                });
            default -> throw new IllegalArgumentException("Cannot write a " + value.getClass());
        }
    }
}
