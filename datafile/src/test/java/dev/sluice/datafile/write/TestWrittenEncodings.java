package dev.sluice.datafile.write;

import static dev.sluice.datafile.write.WrittenTable.columns;
import static dev.sluice.datafile.write.WrittenTable.list;
import static dev.sluice.datafile.write.WrittenTable.page;
import static dev.sluice.datafile.write.WrittenTable.target;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.sluice.datafile.index.IndexDefinitions;
import dev.sluice.datafile.index.IndexKind;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.parquet.ParquetSchemas;
import dev.sluice.log.schema.ColumnMappingMode;
import io.airlift.units.DataSize;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The encoder's pages, held against Trino's reader, and its footers against those of Trino's writer. */
final class TestWrittenEncodings {
    private static final RowType ALL_TYPES = columns("""
        b boolean, t tinyint, s smallint, i integer, l bigint, r real, d double, v varchar, day date,
        small decimal(9, 2), middle decimal(18, 2), large decimal(21, 2), largest decimal(38, 0),
        a array(array(bigint)), m map(varchar, array(row(x integer, y varchar))), n row(x row(y bigint, z array(varchar)), w double)""");

    private final Random random = new Random(16);

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"ZSTD, true, 0", "SNAPPY, false, 0.1", "GZIP, true, 0.3", "UNCOMPRESSED, true, 0.9"})
    void everyTypeComesBackFromEveryKindOfBlock(CompressionCodec codec, boolean deltas, double nulls)
            throws IOException {
        ParquetWriterOptions options = ParquetWriterOptions.builder()
                .setMaxPageValueCount(300)
                .setBatchSize(170)
                .setUseDeltaLengthByteArrayEncoding(deltas)
                .build();
        for (int bits : List.of(1, 5, 20, 64)) {
            Page rows = rows(ALL_TYPES, 600, _ -> randomValue(ALL_TYPES, bits, nulls));
            int[] picked = random.ints(200, 0, 600).toArray();
            List<Page> pages = List.of(
                    rows.getRegion(7, 500), rows.getPositions(picked, 0, picked.length), repeated(rows, 150), rows);
            WrittenTable table = new WrittenTable(folder);
            TableWriter writer = table.writer(target(ALL_TYPES), ALL_TYPES, WrittenTable.settings(options, codec));
            pages.forEach(writer::write);
            AddFile file = Iterables.getOnlyElement(writer.finish());

            assertThat(table.read(file, ALL_TYPES))
                    .isEqualTo(pages.stream()
                            .flatMap(page -> WrittenTable.values(ALL_TYPES, page).stream())
                            .toList());
            FileMetaData ours = table.footer(file);
            FileMetaData trinos = footerByTrino(pages);
            assertThat(ours.getSchema()).isEqualTo(trinos.getSchema());
            assertThat(contents(ours)).isEqualTo(contents(trinos));
            assertThat(chunks(ours).flatMap(chunk -> chunk.getEncodings().stream()))
                    .allMatch(encoding -> deltas || !encoding.name().startsWith("DELTA"));
        }
    }

    @Test
    void differencesOfEveryWidthComeBack() throws IOException {
        RowType columns = columns("l bigint, i integer");
        // Every fourth run is wide, and the others keep deltas worth it.
        Page rows = rows(columns, 64 * 512 + 3, row -> {
            long value = row / 128 % 4 == 0 ? random.nextLong() >> (row / 512) : row;
            return list(value, (int) (value >> (row / 128 % 4 == 0 ? Math.max(0, 32 - row / 512) : 0)));
        });
        WrittenTable table = new WrittenTable(folder);
        AddFile file = write(table, target(columns), columns, rows);
        assertThat(chunks(table.footer(file)))
                .allMatch(chunk -> chunk.getEncodings().contains(Encoding.DELTA_BINARY_PACKED));
        assertThat(table.read(file, columns)).isEqualTo(WrittenTable.values(columns, rows));
    }

    @Test
    void aDictionaryThatFillsUpLeavesItsValuesInTheBoundsAndTheFilter() throws IOException {
        RowType columns = columns("v varchar");
        IntFunction<String> text = row -> row < 25_000 ? "a" + row % 7 : "x".repeat(100) + row;
        Page rows = rows(columns, 40_000, row -> list(text.apply(row)));
        WrittenTable table = new WrittenTable(folder);
        WriteTarget target = WrittenTable.configured(
                target(columns),
                Map.of(IndexKind.BLOOM.property(), IndexDefinitions.propertyValue(List.of(List.of("v")))));
        AddFile file = write(table, target, columns, rows);

        assertThat(chunks(table.footer(file)).findFirst().orElseThrow().getEncodings())
                .contains(Encoding.PLAIN_DICTIONARY, Encoding.DELTA_LENGTH_BYTE_ARRAY);
        assertThat(table.read(file, columns)).isEqualTo(WrittenTable.values(columns, rows));
        assertThat(file.stats().orElseThrow()).contains("\"minValues\":{\"v\":\"a0\"}");
        try (ParquetFileReader reader = ParquetFileReader.open(
                new LocalInputFile(table.path(file)),
                ParquetReadOptions.builder(new PlainParquetConfiguration()).build())) {
            BloomFilter filter = reader.readBloomFilter(
                    reader.getRowGroups().getFirst().getColumns().getFirst());
            assertThat(IntStream.range(0, 40_000).mapToObj(text))
                    .allMatch(value -> filter.findHash(filter.hash(Binary.fromString(value))));
        }
    }

    private static AddFile write(WrittenTable table, WriteTarget target, RowType columns, Page rows) {
        ParquetWriterOptions options = ParquetWriterOptions.builder()
                .setMaxPageSize(DataSize.ofBytes(100_000))
                .build();
        TableWriter writer = table.writer(target, columns, WrittenTable.settings(options, CompressionCodec.ZSTD));
        writer.write(rows);
        return Iterables.getOnlyElement(writer.finish());
    }

    private static FileMetaData footerByTrino(List<Page> pages) throws IOException {
        ParquetSchemas.FileSchema schema = ParquetSchemas.fileSchema(
                target(ALL_TYPES).schema().struct(), ColumnMappingMode.NONE, WrittenTable.TYPES.typeOperators());
        ParquetWriter writer = new ParquetWriter(
                OutputStream.nullOutputStream(),
                schema.message(),
                schema.primitiveTypes(),
                ParquetWriterOptions.builder().build(),
                CompressionCodec.UNCOMPRESSED,
                "483",
                Optional.empty(),
                Optional.empty());
        try (writer) {
            for (Page page : pages) {
                writer.write(page);
            }
        }
        return writer.getFileMetaData();
    }

    private static Stream<ColumnMetaData> chunks(FileMetaData footer) {
        return Iterables.getOnlyElement(footer.getRow_groups()).getColumns().stream()
                .map(column -> column.getMeta_data());
    }

    private static List<List<Object>> contents(FileMetaData footer) {
        return chunks(footer)
                .map(chunk ->
                        list(chunk.getPath_in_schema(), chunk.getType(), chunk.getNum_values(), chunk.getStatistics()))
                .toList();
    }

    private static Page rows(RowType columns, int count, IntFunction<Object> row) {
        return page(columns, IntStream.range(0, count).mapToObj(row).toArray(List<?>[]::new));
    }

    private static Page repeated(Page rows, int count) {
        return new Page(IntStream.range(0, rows.getChannelCount())
                .mapToObj(channel ->
                        RunLengthEncodedBlock.create(rows.getBlock(channel).getSingleValueBlock(3), count))
                .toArray(Block[]::new));
    }

    private Object randomValue(Type type, int bits, double nulls) {
        long number = random.nextLong() >> (Long.SIZE - bits);
        return switch (type) {
            case RowType row ->
                row.getFields().stream()
                        .map(field -> maybe(field.getType(), bits, nulls))
                        .toList();
            case ArrayType array ->
                Stream.generate(() -> maybe(array.getElementType(), bits, nulls))
                        .limit(random.nextInt(4))
                        .toList();
            case MapType map -> {
                Map<Object, Object> entries = new HashMap<>();
                for (int left = random.nextInt(3); left > 0; left--) {
                    entries.put(randomValue(map.getKeyType(), bits, nulls), maybe(map.getValueType(), bits, nulls));
                }
                yield entries;
            }
            case BooleanType _ -> number % 2 == 0;
            case RealType _ -> number % 50 == 7 ? Float.NaN : number / -3f;
            case DoubleType _ -> number % 50 == 7 ? Double.NaN : number / -3.0;
            case VarcharType _ -> number == 0 ? "" : (number < 0 ? "é" : "e") + number;
            case DecimalType decimal ->
                new BigDecimal(
                        BigInteger.valueOf(number).pow(3).remainder(BigInteger.TEN.pow(decimal.getPrecision())),
                        decimal.getScale());
            case BigintType _ -> number;
            default ->
                number
                        >> Math.max(
                                0,
                                bits
                                        - Byte.SIZE * type.getFlatFixedSize()
                                        + (type.getBaseName().equals("date") ? 12 : 0));
        };
    }

    private Object maybe(Type type, int bits, double nulls) {
        return random.nextDouble() < nulls ? null : randomValue(type, bits, nulls);
    }
}
