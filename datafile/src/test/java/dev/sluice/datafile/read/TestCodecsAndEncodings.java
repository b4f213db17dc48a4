package dev.sluice.datafile.read;

import static dev.sluice.datafile.read.EncodedFile.PAGE_ROWS;
import static dev.sluice.datafile.read.ParquetFile.list;
import static dev.sluice.datafile.read.ParquetFile.of;
import static dev.sluice.datafile.read.ParquetFile.one;
import static dev.sluice.datafile.read.Scan.array;
import static dev.sluice.datafile.read.Scan.column;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.spi.type.BigintType.BIGINT;
import static org.apache.parquet.schema.MessageTypeParser.parseMessageType;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.sluice.datafile.read.EncodedFile.Codec;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.checkpoint.read.CheckpointReader;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.StoreGuard;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.airlift.units.DataSize;
import io.trino.filesystem.Location;
import io.trino.filesystem.local.LocalFileSystem;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.predicate.Domain;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.bitpacking.ByteBitPackingValuesWriter;
import org.apache.parquet.column.values.bitpacking.Packer;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@SuppressWarnings("deprecation")
class TestCodecsAndEncodings {
    private static final int GROUP_ROWS = 3 * PAGE_ROWS;
    private static final ColumnRef ID = column("id", DeltaPrimitive.LONG);
    private static final MessageType IDS = parseMessageType("message m { required int64 id; }");
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS 'UTC'").withZone(ZoneOffset.UTC);
    private static final List<Encoding> ENCODINGS = List.of(
            Encoding.PLAIN,
            Encoding.PLAIN_DICTIONARY,
            Encoding.RLE,
            Encoding.DELTA_BINARY_PACKED,
            Encoding.DELTA_LENGTH_BYTE_ARRAY,
            Encoding.DELTA_BYTE_ARRAY,
            Encoding.BYTE_STREAM_SPLIT);
    private static final List<Kind> KINDS = List.of(
            new Kind("boolean %s", DeltaPrimitive.BOOLEAN, random -> Value.of(random.nextBoolean())),
            new Kind("int32 %s (INTEGER(8,true))", DeltaPrimitive.BYTE, random -> Value.of(random.nextInt() >> 24)),
            new Kind("int32 %s (INTEGER(16,true))", DeltaPrimitive.SHORT, random -> Value.of(random.nextInt() >> 16)),
            new Kind("int32 %s", DeltaPrimitive.INTEGER, random -> Value.of(random.nextInt())),
            new Kind("int64 %s", DeltaPrimitive.LONG, random -> Value.of(random.nextLong())),
            new Kind("float %s", DeltaPrimitive.FLOAT, random -> Value.of((float) random.nextGaussian())),
            new Kind("double %s", DeltaPrimitive.DOUBLE, random -> Value.of(random.nextGaussian())),
            new Kind("binary %s (STRING)", DeltaPrimitive.STRING, random -> Value.of("é" + random.nextInt(2000))),
            new Kind("binary %s", DeltaPrimitive.BINARY, random -> bytes(random, random.nextInt(5))),
            new Kind("fixed_len_byte_array(3) %s", DeltaPrimitive.BINARY, random -> bytes(random, 3)),
            new Kind(
                    "int32 %s (DATE)",
                    DeltaPrimitive.DATE, random -> {
                        int day = random.nextInt(-30_000, 30_000);
                        return new Value(day, LocalDate.ofEpochDay(day).toString());
                    }),
            new Kind(
                    "int64 %s (TIMESTAMP(MICROS,true))",
                    DeltaPrimitive.TIMESTAMP, random -> {
                        long micros = random.nextLong() >> 14;
                        return new Value(micros, time(micros));
                    }),
            new Kind(
                    "int96 %s",
                    DeltaPrimitive.TIMESTAMP, random -> {
                        int micros = random.nextInt(Integer.MAX_VALUE);
                        Slice stored = Slices.allocate(12);
                        stored.setLong(0, micros * 1000L);
                        stored.setInt(8, 2_440_588);
                        return new Value(stored, time(micros));
                    }),
            decimal("int32", 9, 3, BigInteger::intValueExact),
            decimal("int64", 18, 7, BigInteger::longValueExact),
            decimal("binary", 25, 10, number -> wrappedBuffer(number.toByteArray())),
            decimal("fixed_len_byte_array(5)", 11, 4, number -> padded(number, 5)),
            decimal("fixed_len_byte_array(13)", 30, 12, number -> padded(number, 13)));

    @TempDir
    Path directory;

    private record Value(Object stored, String text) {
        static final Value NULL = new Value(null, "null");

        static Value of(Object stored) {
            return new Value(stored, stored.toString());
        }
    }

    private record Kind(String declaration, DeltaType type, Function<Random, Value> values) {}

    @ParameterizedTest
    @EnumSource
    void readsEveryEncodingPageVersionAndType(Codec codec) throws IOException {
        StringBuilder fields = new StringBuilder("required int64 id;");
        List<ColumnRef> columns = new ArrayList<>(List.of(ID));
        for (Kind kind : KINDS) {
            String name = "c" + columns.size();
            fields.append("required %s; optional %s; optional group %s (LIST) { repeated group list { optional %s; } }"
                    .formatted(
                            kind.declaration().formatted(name + "r"),
                            kind.declaration().formatted(name + "o"),
                            name + "l",
                            kind.declaration().formatted("element")));
            columns.add(column(name + "r", kind.type()));
            columns.add(column(name + "o", kind.type()));
            columns.add(column(name + "l", array(kind.type())));
        }
        MessageType schema = parseMessageType("message m { " + fields + " }");
        Random random = new Random(codec.ordinal());
        for (Encoding encoding : ENCODINGS) {
            List<List<Value>> rows = LongStream.range(0, GROUP_ROWS + 3)
                    .mapToObj(id -> row(id, random, encoding.usesDictionary()))
                    .toList();
            List<String> expected = Lists.transform(rows, row -> String.join(" | ", Lists.transform(row, Value::text)));
            for (WriterVersion version : WriterVersion.values()) {
                EncodedFile format = new EncodedFile(codec, encoding, version);
                Path file = directory.resolve("grid.parquet");
                ParquetMetadata footer = format.write(
                        file,
                        schema,
                        Lists.partition(Lists.transform(rows, row -> Lists.transform(row, Value::stored)), GROUP_ROWS));
                assertThat(footer.getBlocks().getFirst().getColumns())
                        .anyMatch(chunk -> chunk.getEncodings().contains(encoding));

                Scan scan = new Scan(file, columns.toArray(ColumnRef[]::new));
                assertThat(scan.rows()).as("%s", format).isEqualTo(expected);
                if (encoding.usesDictionary() || encoding == Encoding.BYTE_STREAM_SPLIT) {
                    assertThat(scan.where(ID, Domain.singleValue(BIGINT, GROUP_ROWS - 1L))
                                    .rows())
                            .as("the last page of %s", format)
                            .isEqualTo(expected.subList(GROUP_ROWS - PAGE_ROWS, GROUP_ROWS));
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void skipsByDictionary(Codec codec) throws IOException {
        Path file = directory.resolve("ids.parquet");
        var _ = new EncodedFile(codec, Encoding.PLAIN_DICTIONARY, WriterVersion.PARQUET_1_0)
                .write(file, IDS, List.of(ids(id -> id % 2 * 10), ids(id -> id % 2 * 5)));
        Scan scan = new Scan(file, ID).where(ID, Domain.singleValue(BIGINT, 5L));
        assertThat(scan.rows()).hasSize(GROUP_ROWS).containsOnly("0", "5");
        assertThat(scan.metric("rowGroupsPruned")).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void checksPagesThatArriveInPieces(Codec codec) throws IOException {
        Path file = directory.resolve("ids.parquet");
        ColumnChunkMetaData chunk = new EncodedFile(codec, Encoding.BYTE_STREAM_SPLIT, WriterVersion.PARQUET_1_0)
                .write(file, IDS, List.of(ids(id -> id)))
                .getBlocks()
                .getFirst()
                .getColumns()
                .getFirst();
        Scan scan = new Scan(file, ID);
        scan.options = ParquetReaderOptions.builder()
                .withMaxBufferSize(DataSize.ofBytes(17))
                .build();
        assertThat(scan.values(0))
                .isEqualTo(LongStream.range(0, GROUP_ROWS).boxed().toList());

        byte[] bytes = Files.readAllBytes(file);
        bytes[(int) (chunk.getStartingPos() + chunk.getTotalSize() - 1)] ^= 1;
        Files.write(file, bytes);
        scan.assertFails(SLUICE_BAD_DATA, "does not match its checksum");
    }

    @ParameterizedTest
    @EnumSource
    void readsCheckpoints(Codec codec) throws IOException {
        MessageType schema = parseMessageType("""
                message m { optional group add {
                    required binary path (STRING); required int64 size; required int64 modificationTime; required boolean dataChange;
                } }""");
        Path file = Files.createDirectories(directory.resolve("t/_delta_log")).resolve(LogFile.checkpointName(1));
        var _ = new EncodedFile(codec, Encoding.BYTE_STREAM_SPLIT, WriterVersion.PARQUET_2_0)
                .write(file, schema, List.of(List.of(one(of("a", 300L, 1L, true)), one(of("b", 70_000L, 2L, true)))));
        LogFile part = new LogFile(LogFile.checkpointName(1), 1, Files.size(file), 0, Optional.empty());
        List<Action> actions = new CopyOnWriteArrayList<>();
        new CheckpointReader(
                        DeltaTable.inFolder(
                                new TableStorage(
                                        new LocalFileSystem(directory),
                                        Location.of("local:///t"),
                                        Optional.of(directory)),
                                new StoreGuard(true)),
                        new Checkpoint(1, List.of(part)),
                        new Parallel(Runnable::run, 1))
                .readFileActions(ActionKind.ADD, actions::addAll);
        assertThat(actions)
                .map(AddFile.class::cast)
                .map(add -> add.path() + " " + add.size())
                .containsExactlyInAnyOrder("a 300", "b 70000");
    }

    @Test
    void readsBitPackedLevels() throws IOException {
        MessageType schema = parseMessageType(
                "message m { optional int32 a; optional group b (LIST) { repeated group list { optional int32 element; } } }");
        Path file = directory.resolve("levels.parquet");
        ParquetFileWriter writer = EncodedFile.start(file, schema);
        writer.startBlock(4);
        writeBitPacked(writer, schema.getColumns().get(0), List.of(0, 0, 0, 0), List.of(1, 0, 0, 1), 5, 6);
        writeBitPacked(
                writer, schema.getColumns().get(1), List.of(0, 1, 1, 0, 0, 0), List.of(3, 2, 3, 0, 1, 3), 7, 8, 9);
        writer.endBlock();
        writer.end(Map.of());
        assertThat(new Scan(file, column("a", DeltaPrimitive.INTEGER), column("b", array(DeltaPrimitive.INTEGER)))
                        .rows())
                .containsExactly("5 | [7, null, 8]", "null | null", "null | []", "6 | [9]");
    }

    @ParameterizedTest
    @EnumSource
    void readsDeltasThatAreWiderThanTheirType(WriterVersion version) throws IOException {
        Path file = directory.resolve("deltas.parquet");
        var _ = new EncodedFile(Codec.SNAPPY, Encoding.DELTA_BINARY_PACKED, version)
                .write(
                        file,
                        parseMessageType(
                                "message m { optional int32 a (INTEGER(8,true)); required int32 b (INTEGER(16,true)); }"),
                        List.of(List.of(of(-100, 30_000), of(100, -30_000))));
        assertThat(new Scan(file, column("a", DeltaPrimitive.BYTE), column("b", DeltaPrimitive.SHORT)).rows())
                .containsExactly("-100 | 30000", "100 | -30000");
    }

    @Test
    void refusesLzoByName() throws IOException {
        Path file = ParquetFile.write(directory, "required int64 id;", one(1L));
        ParquetFile.editFooter(
                file,
                footer -> footer.getRow_groups()
                        .getFirst()
                        .getColumns()
                        .getFirst()
                        .getMeta_data()
                        .setCodec(CompressionCodec.LZO));
        new Scan(file, ID).assertFails(SLUICE_UNSUPPORTED_FEATURE, "is compressed with LZO");
    }

    private static void writeBitPacked(
            ParquetFileWriter writer,
            ColumnDescriptor column,
            List<Integer> repetitions,
            List<Integer> definitions,
            int... values)
            throws IOException {
        BytesInput page = BytesInput.concat(
                bitPacked(column.getMaxRepetitionLevel(), repetitions),
                bitPacked(column.getMaxDefinitionLevel(), definitions),
                BytesInput.concat(
                        Arrays.stream(values).mapToObj(BytesInput::fromInt).toList()));
        writer.startColumn(column, definitions.size(), CompressionCodecName.UNCOMPRESSED);
        writer.writeDataPage(
                definitions.size(),
                (int) page.size(),
                page,
                Statistics.getBuilderForReading(column.getPrimitiveType()).build(),
                Encoding.BIT_PACKED,
                Encoding.BIT_PACKED,
                Encoding.PLAIN);
        writer.endColumn();
    }

    private static BytesInput bitPacked(int maxLevel, List<Integer> levels) {
        if (maxLevel == 0) {
            return BytesInput.empty();
        }
        ValuesWriter writer = new ByteBitPackingValuesWriter(maxLevel, Packer.BIG_ENDIAN);
        levels.forEach(writer::writeInteger);
        return writer.getBytes();
    }

    private static List<List<Object>> ids(Function<Long, Long> value) {
        return LongStream.range(0, GROUP_ROWS)
                .mapToObj(id -> one(value.apply(id)))
                .toList();
    }

    /** The second page has only nulls where it may. A writer keeps a dictionary only for values that repeat. */
    private static List<Value> row(long id, Random random, boolean repeating) {
        List<Value> row = new ArrayList<>(List.of(Value.of(id)));
        for (Kind kind : KINDS) {
            List<Value> values = random.ints(5)
                    .mapToObj(seed -> kind.values().apply(new Random(repeating ? seed & 1 : seed)))
                    .toList();
            boolean absent = id / PAGE_ROWS == 1 || random.nextInt(4) == 0;
            List<Value> elements = values.subList(2, random.nextInt(2, 6)).stream()
                    .map(value -> random.nextInt(4) == 0 ? Value.NULL : value)
                    .toList();
            row.add(values.get(0));
            row.add(absent ? Value.NULL : values.get(1));
            row.add(
                    absent
                            ? Value.NULL
                            : new Value(
                                    list(elements.stream().map(Value::stored).toArray()),
                                    Lists.transform(elements, Value::text).toString()));
        }
        return row;
    }

    private static Kind decimal(String physical, int precision, int bytes, Function<BigInteger, Object> store) {
        return new Kind(physical + " %s (DECIMAL(" + precision + ",2))", new DeltaDecimal(precision, 2), random -> {
            byte[] digits = new byte[bytes];
            random.nextBytes(digits);
            BigInteger unscaled = new BigInteger(digits);
            return new Value(store.apply(unscaled), new BigDecimal(unscaled, 2).toPlainString());
        });
    }

    private static Slice padded(BigInteger number, int width) {
        byte[] digits = number.toByteArray();
        Slice padded = Slices.allocate(width);
        padded.fill((byte) (number.signum() < 0 ? -1 : 0));
        padded.setBytes(width - digits.length, digits);
        return padded;
    }

    private static Value bytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return new Value(wrappedBuffer(bytes), Base64.getEncoder().encodeToString(bytes));
    }

    private static String time(long micros) {
        return TIME.format(Instant.EPOCH.plus(micros, ChronoUnit.MICROS));
    }
}
