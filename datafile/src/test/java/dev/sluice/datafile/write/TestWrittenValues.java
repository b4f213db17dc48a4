package dev.sluice.datafile.write;

import static dev.sluice.datafile.write.WrittenTable.SETTINGS;
import static dev.sluice.datafile.write.WrittenTable.TYPES;
import static dev.sluice.datafile.write.WrittenTable.columns;
import static dev.sluice.datafile.write.WrittenTable.configured;
import static dev.sluice.datafile.write.WrittenTable.list;
import static dev.sluice.datafile.write.WrittenTable.page;
import static dev.sluice.datafile.write.WrittenTable.target;
import static dev.sluice.datafile.write.WrittenTable.values;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.sluice.datafile.variant.JsonVariants;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.RowType;
import io.trino.spi.variant.Header;
import io.trino.spi.variant.Variant;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.SchemaElement;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TestWrittenValues {
    private WrittenTable table;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        table = new WrittenTable(folder);
    }

    @Test
    void everyTypeReadsBack() throws IOException {
        RowType columns = columns("""
                a boolean, b tinyint, c smallint, d integer, e bigint, f real, g double, h varchar(5), i varbinary,
                j date, k decimal(9,2), l decimal(18,0), m decimal(19,0), n decimal(38,38), o timestamp(6),
                p array(array(integer)), q map(varchar, row(x bigint))""");
        List<?>[] rows = {
            list(
                    true,
                    -128,
                    300,
                    7,
                    Long.MIN_VALUE,
                    1.5f,
                    Double.NaN,
                    "é😀",
                    "bytes",
                    LocalDate.of(1500, 1, 1),
                    new BigDecimal("-9999999.99"),
                    new BigDecimal("9".repeat(18)),
                    new BigDecimal("-" + "9".repeat(19)),
                    new BigDecimal("0." + "9".repeat(38)),
                    -1L,
                    list(list(1, null), null, list()),
                    Map.of("k", list(1))),
            Collections.nCopies(17, null)
        };
        AddFile file = table.write(target(columns), columns, rows).getFirst();
        assertThat(table.read(file, columns)).isEqualTo(values(columns, page(columns, rows)));
        assertThat(table.path(file)).hasSize(file.size());
    }

    @Test
    void inputTypesAreConvertedAtAnyDepthAndInAnyEncoding() throws IOException {
        RowType input = columns(
                "a timestamp(3) with time zone, b array(row(t timestamp(12), c char(3))), m map(char(2), timestamp(9) with time zone)");
        Page plain = page(
                input,
                list(
                        DateTimeEncoding.packDateTimeWithZone(-1, "Asia/Tokyo"),
                        list(
                                list(new LongTimestamp(-2, 500_000), "a"),
                                null,
                                list(new LongTimestamp(5, 499_999), null)),
                        Map.of("k", LongTimestampWithTimeZone.fromEpochMillisAndFraction(1, 999_500_000, UTC_KEY))),
                list(null, null, null));
        TableWriter writer = table.writer(target(input), input, SETTINGS);
        writer.write(plain);
        writer.write(plain.getRegion(1, 1));
        writer.write(plain.getPositions(new int[] {1, 0, 0}, 0, 3));
        writer.write(new Page(IntStream.range(0, 3)
                .mapToObj(channel ->
                        RunLengthEncodedBlock.create(plain.getBlock(channel).getRegion(0, 1), 2))
                .toArray(Block[]::new)));
        AddFile file = writer.finish().getFirst();

        RowType stored = columns(
                "a timestamp(6) with time zone, b array(row(t timestamp(6), c varchar)), m map(varchar, timestamp(6) with time zone)");
        List<Object> full = list(
                LongTimestampWithTimeZone.fromEpochMillisAndFraction(-1, 0, UTC_KEY),
                list(list(-1L, "a  "), null, list(5L, null)),
                Map.of("k ", LongTimestampWithTimeZone.fromEpochMillisAndFraction(2, 0, UTC_KEY)));
        List<Object> empty = list(null, null, null);
        assertThat(table.read(file, stored))
                .isEqualTo(values(stored, page(stored, full, empty, empty, empty, full, full, full, full)));
        assertThat(table.footer(file).getSchema())
                .filteredOn(element ->
                        element.isSetLogicalType() && element.getLogicalType().isSetTIMESTAMP())
                .allMatch(element ->
                        element.getLogicalType().getTIMESTAMP().getUnit().isSetMICROS())
                .extracting(element -> element.getLogicalType().getTIMESTAMP().isIsAdjustedToUTC())
                .containsExactly(true, false, true);
    }

    @Test
    void mapKeysThatRoundTogetherAreRefused() {
        RowType input = columns("m map(timestamp(9), integer)");
        assertThatThrownBy(() -> table.write(
                        target(input),
                        input,
                        list(Map.of(new LongTimestamp(1, 1000), 1, new LongTimestamp(1, 2000), 2))))
                .hasMessageContaining("Duplicate map keys");
    }

    @Test
    void variantsAreWrittenAsValueAndMetadata() throws IOException {
        RowType input = columns("v variant, s row(j json)");
        Variant object = Variant.ofObject(
                Map.of(utf8Slice("a"), Variant.ofArray(List.of(Variant.ofByte((byte) 1), Variant.ofString("x")))));
        AddFile file = table.write(
                        target(input),
                        input,
                        list(object, list("{\"a\":[1,\"x\"]}")),
                        list(null, list((Object) null)),
                        list(Variant.NULL_VALUE, list("null")))
                .getFirst();

        RowType stored = columns(
                "v row(value varbinary, metadata varbinary), s row(j row(value varbinary, metadata varbinary))");
        List<Object> parts = list(object.data(), object.metadata().toSlice());
        List<Object> nullParts =
                list(Variant.NULL_VALUE.data(), Variant.NULL_VALUE.metadata().toSlice());
        assertThat(table.read(file, stored))
                .isEqualTo(values(
                        stored,
                        page(
                                stored,
                                list(parts, list(parts)),
                                list(null, list((Object) null)),
                                list(nullParts, list(nullParts)))));
        assertThat(table.read(file, columns("v json")).getFirst()).containsExactly("{\"a\":[1,\"x\"]}");
    }

    @Test
    void smallDecimalsInVariantsGetAWidthThatSparkAccepts() throws IOException {
        RowType input = columns("v variant");
        Variant tiny = Variant.ofDecimal(new BigDecimal("1e-10"));
        Variant nested = Variant.ofObject(Map.of(
                utf8Slice("z"), Variant.ofArray(List.of(Variant.ofDecimal(new BigDecimal("12345678901e-20")), tiny)),
                utf8Slice("a"), Variant.ofObject(Map.of(utf8Slice("m"), Variant.ofInt(1)))));
        AddFile file = table.write(
                        target(input),
                        input,
                        list(Variant.ofString("a  b")),
                        list((Object) null),
                        list(tiny),
                        list(nested))
                .getFirst();
        // Trino's reader applies Spark's rule when it reads a variant as JSON.
        assertThat(table.read(file, columns("v json")))
                .containsExactly(
                        list("\"a  b\""),
                        list((Object) null),
                        list("0.0000000001"),
                        list("{\"a\":{\"m\":1},\"z\":[0.00000000012345678901,0.0000000001]}"));
    }

    @Test
    void jsonNumbersKeepTheirDigits() {
        for (String number : List.of(
                "9223372036854775808",
                "-" + "9".repeat(38),
                "1.10",
                "0.1234567890123456789012345",
                "1.00000000000000000001e3")) {
            assertThat(variant(number).getDecimal()).isEqualTo(new BigDecimal(number));
        }
        assertThat(variant("9007199254740993").getLong()).isEqualTo(9007199254740993L);
        assertThat(variant("1.5e300").getDouble()).isEqualTo(1.5e300);
        assertThat(variant("0.0000000001").primitiveType()).isEqualTo(Header.PrimitiveType.DECIMAL8);
        for (String bad : List.of("1" + "23".repeat(20), "1e999999999", "{\"a\":")) {
            assertThatThrownBy(() -> variant(bad))
                    .hasMessageStartingWith("Cannot store a JSON value in the variant column v: ");
        }
    }

    @Test
    void columnMappingGivesPhysicalNamesAndIdsAtEveryDepth() throws IOException {
        DeltaStruct inner = new DeltaStruct(List.of(mapped("x", "In \"ner\"", 2, DeltaPrimitive.LONG)));
        DeltaStruct struct = new DeltaStruct(List.of(
                mapped("a", "Col.A", 1, new DeltaArray(inner, true)), mapped("p", "col-p", 3, DeltaPrimitive.STRING)));
        RowType input = (RowType) TYPES.toTrino(struct);
        AddFile file = table.write(target(struct, ColumnMappingMode.ID, "P"), input, list(list(list(1)), "v"))
                .getFirst();
        assertThat(table.footer(file).getSchema())
                .extracting(element -> element.getName() + (element.isSetField_id() ? "#" + element.getField_id() : ""))
                .containsExactly("table", "Col.A#1", "list", "element", "In \"ner\"#2");
        assertThat(file.partitionValues()).isEqualTo(Map.of("col-p", "v"));
        assertThat(file.path()).matches("[0-9a-z]{2}/part-[-0-9a-f]{36}\\.sealed\\.parquet");
        assertThat(file.stats().orElseThrow()).contains("\"nullCount\":{\"Col.A\":0}");
    }

    @Test
    void voidIsNeverWritten() throws IOException {
        DeltaField nothing = new DeltaField("n", DeltaPrimitive.VOID);
        DeltaStruct struct = new DeltaStruct(List.of(
                nothing,
                new DeltaField("s", new DeltaStruct(List.of(nothing, new DeltaField("x", DeltaPrimitive.LONG)))),
                new DeltaField("a", new DeltaArray(DeltaPrimitive.VOID, true))));
        RowType input = (RowType) TYPES.toTrino(struct);
        WriteTarget target = target(struct, ColumnMappingMode.NONE);
        AddFile file =
                table.write(target, input, list(null, list(null, 4), null)).getFirst();
        assertThat(table.footer(file).getSchema())
                .extracting(SchemaElement::getName)
                .containsExactly("table", "s", "x");
        assertThat(table.read(file, columns("s row(x bigint)"))).containsExactly(list(list(4L)));
        assertThatThrownBy(() -> table.write(target, input, list(null, null, list())))
                .hasMessageStartingWith("Only NULL can be written to a");
    }

    @Test
    void notNullIsEnforcedAtEveryDepth() throws IOException {
        DeltaStruct struct = new DeltaStruct(List.of(
                new DeltaField("id", DeltaPrimitive.LONG, false, Map.of()),
                new DeltaField(
                        "s", new DeltaStruct(List.of(new DeltaField("x", DeltaPrimitive.LONG, false, Map.of())))),
                new DeltaField("a", new DeltaArray(DeltaPrimitive.LONG, false), false, Map.of()),
                new DeltaField("m", new DeltaMap(DeltaPrimitive.LONG, DeltaPrimitive.LONG, false))));
        RowType input = (RowType) TYPES.toTrino(struct);
        WriteTarget target = target(struct, ColumnMappingMode.NONE);
        List<?>[] valid = {list(1, null, list(), null), list(2, list(3), list(4, 5), Map.of(6, 7))};
        assertThat(table.read(table.write(target, input, valid).getFirst(), input))
                .isEqualTo(values(input, page(input, valid)));

        Map.of(
                        "id", list(null, null, list(), null),
                        "s.x", list(1, list((Object) null), list(), null),
                        "a.element", list(1, null, list(1, null), null),
                        "m.value", list(1, null, list(), Collections.singletonMap(1, null)))
                .forEach((name, row) -> {
                    assertThatThrownBy(() -> table.write(target, input, row))
                            .hasMessage("NULL value not allowed for NOT NULL column: " + name)
                            .hasFieldOrPropertyWithValue("errorCode", CONSTRAINT_VIOLATION.toErrorCode());
                    // A row that a filter left behind in a dictionary is not written, so it violates nothing.
                    TableWriter writer = table.writer(target, input, SETTINGS);
                    writer.write(page(input, row, valid[0], valid[1]).getPositions(new int[] {2, 1}, 0, 2));
                    assertThat(writer.finish()).hasSize(1);
                });
    }

    @Test
    void theTablesCodecWinsWhenItCanBeWritten() throws IOException {
        RowType input = columns("x bigint");
        for (Map.Entry<String, CompressionCodec> entry : Map.of(
                        "ZSTD",
                        CompressionCodec.ZSTD,
                        "none",
                        CompressionCodec.UNCOMPRESSED,
                        "lz4",
                        CompressionCodec.SNAPPY)
                .entrySet()) {
            AddFile file = table.write(
                            configured(target(input), Map.of("delta.parquet.compression.codec", entry.getKey())),
                            input,
                            list(1))
                    .getFirst();
            assertThat(table.footer(file)
                            .getRow_groups()
                            .getFirst()
                            .getColumns()
                            .getFirst()
                            .getMeta_data()
                            .getCodec())
                    .isEqualTo(entry.getValue());
        }
    }

    private static Variant variant(String json) {
        return JsonVariants.parse("v", utf8Slice(json));
    }

    private static DeltaField mapped(String name, String physicalName, int id, DeltaType type) {
        return new DeltaField(
                name,
                type,
                true,
                Map.of(DeltaField.PHYSICAL_NAME, TextNode.valueOf(physicalName), DeltaField.ID, IntNode.valueOf(id)));
    }
}
