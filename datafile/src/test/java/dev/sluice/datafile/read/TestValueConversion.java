package dev.sluice.datafile.read;

import static dev.sluice.datafile.read.ParquetFile.list;
import static dev.sluice.datafile.read.ParquetFile.of;
import static dev.sluice.datafile.read.ParquetFile.one;
import static dev.sluice.datafile.read.ParquetFile.write;
import static dev.sluice.datafile.read.Scan.array;
import static dev.sluice.datafile.read.Scan.column;
import static dev.sluice.datafile.read.Scan.field;
import static dev.sluice.datafile.read.Scan.struct;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;
import static dev.sluice.log.schema.DeltaPrimitive.BINARY;
import static dev.sluice.log.schema.DeltaPrimitive.BYTE;
import static dev.sluice.log.schema.DeltaPrimitive.DATE;
import static dev.sluice.log.schema.DeltaPrimitive.DOUBLE;
import static dev.sluice.log.schema.DeltaPrimitive.FLOAT;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.SHORT;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static dev.sluice.log.schema.DeltaPrimitive.TIMESTAMP;
import static dev.sluice.log.schema.DeltaPrimitive.TIMESTAMP_NTZ;
import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.TypeMapping;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.trino.spi.predicate.Domain;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestValueConversion {
    private static final String DATE_COLUMN = "int32 x (DATE)";
    private static final String MICROS_COLUMN = "int64 x (TIMESTAMP(MICROS,true))";
    private static final String VERSION = "org.apache.spark.version";

    @TempDir
    Path directory;

    private Map<String, String> footer = Map.of();
    private TypeMapping types = Scan.EXACT;

    @Test
    void widens() {
        for (DeltaType wider : List.of(BYTE, SHORT, INTEGER, LONG)) {
            assertReads("int32 x (INTEGER(8,true))", -128, wider, "-128");
        }
        assertReads("int32 x (INTEGER(16,true))", -300, DOUBLE, "-300.0");
        assertReads("int32 x", Integer.MIN_VALUE, new DeltaDecimal(12, 2), "-2147483648.00");
        assertReads("int32 x", 7, new DeltaDecimal(30, 0), "7");
        assertReads("int64 x", Long.MAX_VALUE, new DeltaDecimal(22, 2), "9223372036854775807.00");
        assertReads("float x", 0.1f, DOUBLE, "0.10000000149011612");
        assertReads(DATE_COLUMN, -1, TIMESTAMP_NTZ, "1969-12-31 00:00:00.000000");
    }

    @Test
    void readsEveryDecimalEncoding() {
        Map.of(
                        "int32 x",
                        -123,
                        "int64 x",
                        -123L,
                        "binary x",
                        bytes("85"),
                        "fixed_len_byte_array(3) x",
                        bytes("ffff85"),
                        "fixed_len_byte_array(16) x",
                        bytes("ff".repeat(15) + "85"))
                .forEach((stored, value) -> {
                    assertReads(stored + " (DECIMAL(6,2))", value, new DeltaDecimal(6, 2), "-1.23");
                    assertReads(stored + " (DECIMAL(6,2))", value, new DeltaDecimal(10, 4), "-1.2300");
                    assertReads(stored + " (DECIMAL(6,2))", value, new DeltaDecimal(25, 2), "-1.23");
                });
        assertReads(
                "fixed_len_byte_array(9) x (DECIMAL(20,0))",
                bytes("010000000000000000"),
                new DeltaDecimal(38, 1),
                "18446744073709551616.0");
    }

    @Test
    void readsUnsignedAndFixedTypes() {
        assertReads("int32 x (INTEGER(8,false))", 255, SHORT, "255");
        assertReads("int32 x (INTEGER(32,false))", -1, LONG, "4294967295");
        assertReads("int64 x (INTEGER(64,false))", -1L, new DeltaDecimal(20, 0), "18446744073709551615");
        assertReads("int32 x", -5, BYTE, "-5");
        assertReads("fixed_len_byte_array(16) x (UUID)", utf8Slice("0123456789abcdef"), STRING, "0123456789abcdef");
        assertReads("fixed_len_byte_array(2) x", bytes("01ff"), BINARY, "Af8=");
    }

    @Test
    void readsWiderTypesWhoseValuesFit() {
        for (DeltaType narrower : List.of(BYTE, SHORT, INTEGER)) {
            assertReads("int64 x", -128L, narrower, "-128");
            assertReads("double x", -128.0, narrower, "-128");
        }
        assertReads("int64 x (INTEGER(64,false))", 7L, INTEGER, "7");
        assertReads("int64 x", -7L, new DeltaDecimal(3, 2), "-7.00");
        assertReads("int64 x (DECIMAL(18,2))", 500L, INTEGER, "5");
        assertReads("int64 x (DECIMAL(18,2))", 500L, LONG, "5");
        assertReads("int64 x (DECIMAL(18,15))", 100_100_000_000_000_000L, DOUBLE, "100.1");
        assertReads("int32 x (DECIMAL(6,2))", 110, FLOAT, "1.1");
        assertReads("int64 x (TIMESTAMP(NANOS,false))", -86_400_000_000_000L, DATE, "1969-12-31");
        assertReads("double x", 0.1, FLOAT, "0.1");
        assertReads("float x", -128f, BYTE, "-128");
        assertReads("int64 x (DECIMAL(18,0))", -5L, LONG, "-5");
        assertReads("int32 x", 16_777_217, FLOAT, "1.6777216E7");
        assertReads("int64 x", (1L << 53) + 1, DOUBLE, "9.007199254740992E15");
        assertReads("int64 x (INTEGER(64,false))", -1L, DOUBLE, "1.8446744073709552E19");
        assertReads("double x", -1e-60, FLOAT, "-0.0");
        assertReads("double x", Double.NEGATIVE_INFINITY, FLOAT, "-Infinity");
        assertReads("double x", 0.1, new DeltaDecimal(10, 2), "0.10");
        assertReads("int32 x (DECIMAL(6,2))", 120, new DeltaDecimal(2, 1), "1.2");
        assertReads("int32 x (DECIMAL(6,2))", 0, new DeltaDecimal(6, 6), "0.000000");
        assertReads(
                "fixed_len_byte_array(13) x (DECIMAL(31,2))",
                bytes("ff".repeat(12) + "85"),
                new DeltaDecimal(10, 2),
                "-1.23");
        assertReads(
                "fixed_len_byte_array(32) x (DECIMAL(76,2))",
                bytes("ff".repeat(31) + "85"),
                new DeltaDecimal(38, 3),
                "-1.230");
        assertReads("fixed_len_byte_array(2) x (FLOAT16)", bytes("00be"), FLOAT, "-1.5");
        assertReads("fixed_len_byte_array(2) x (FLOAT16)", bytes("00be"), DOUBLE, "-1.5");
    }

    @Test
    void namesAnInstantThatTrinoCannotHold() {
        for (TypeMapping mapping : List.of(Scan.EXACT, Scan.MILLIS_AND_JSON)) {
            types = mapping;
            // As Spark writes the year 290000: its Julian day has wrapped around.
            Map.of("int96 x", bytes("0060b9c76ee2ffffa8abb0f9"), MICROS_COLUMN, 9_089_380_393_200_000_000L)
                    .forEach((stored, value) -> assertTrinoExceptionThrownBy(
                                    () -> scan(stored, value, TIMESTAMP).rows())
                            .hasErrorCode(SluiceErrorCode.SLUICE_LIMIT_EXCEEDED)
                            .hasMessageContainingAll("column x holds +290000-12-30T23:00:00Z", "71,000 years"));
        }
    }

    @Test
    void neverLetsAFarInt96WrapAround() {
        // In 64 bits of microseconds, the first would wrap to the year 1970.
        Map.of(213_503_982, "+586524-01-19T", -213_503_982, "-582585-12-15T").forEach((day, named) -> {
            for (DeltaType type : List.of(TIMESTAMP, TIMESTAMP_NTZ)) {
                assertTrinoExceptionThrownBy(
                                () -> scan("int96 x", int96(day, 0), type).rows())
                        .hasErrorCode(SluiceErrorCode.SLUICE_LIMIT_EXCEEDED)
                        .hasMessageContaining("x holds " + named);
            }
        });
        assertReads("int96 x", int96(106_000_000, 1000), TIMESTAMP_NTZ, "+292188-02-22 00:00:00.000001");
    }

    @Test
    void aFarInt96InADictionaryHarmsOnlyItsOwnRow() {
        List<Slice> values = IntStream.range(0, 100)
                .mapToObj(row -> row % 4 == 3 ? null : int96(row % 4, 1000))
                .collect(toCollection(ArrayList::new));
        List<String> expected = IntStream.range(0, 100)
                .mapToObj(row -> row % 4 == 3 ? "null" : "1970-01-0%s 00:00:00.000001".formatted(row % 4 + 1))
                .toList();
        assertThat(dictionaryOf(values).rows()).isEqualTo(expected);

        values.add(int96(213_503_982, 0));
        Scan far = dictionaryOf(values);
        assertTrinoExceptionThrownBy(far::rows).hasMessageContaining("x holds +586524-01-19T");
        far.deleted = DeletionVector.of(100);
        assertThat(far.rowsFromDisk()).isEqualTo(expected);
    }

    private Scan dictionaryOf(List<Slice> values) {
        Path file = write(
                directory,
                "optional int96 x;",
                _ -> {},
                values.stream().map(ParquetFile::one).toList());
        return new Scan(file, column("x", TIMESTAMP_NTZ));
    }

    @Test
    void neverChangesAValueToMakeItFit() {
        scan("int64 x", 1L << 32, INTEGER)
                .assertFails(SLUICE_BAD_DATA, "x holds 4294967296, which is out of range for integer");
        scan("double x", 1e39, FLOAT).assertFails(SLUICE_BAD_DATA, "x holds 1.0E39, which is out of range for real");
        scan(MICROS_COLUMN, 1L, DATE).assertFails(SLUICE_BAD_DATA, "x holds 1970-01-01T00:00:00.000001Z");
        scan("int32 x (DECIMAL(6,2))", 150, INTEGER).assertFails(SLUICE_BAD_DATA, "x holds 1.50");
        scan("double x", 1.5, INTEGER).assertFails(SLUICE_BAD_DATA, "x holds 1.5, which has more digits");
        scan("double x", 128.0, BYTE).assertFails(SLUICE_BAD_DATA, "x holds 128.0, which is out of range");
        scan("float x", 1.5f, INTEGER).assertFails(SLUICE_BAD_DATA, "x holds 1.5, which has more digits");
        scan("double x", 0x1p53, LONG).assertFails(SLUICE_BAD_DATA, "from 2^53 on");
        scan("int64 x (DECIMAL(18,0))", 1L << 53, LONG).assertFails(SLUICE_BAD_DATA, "x holds 9007199254740992");
        scan("double x", Double.NaN, LONG).assertFails(SLUICE_BAD_DATA, "x holds NaN");
        scan("int32 x", 1_000_000_000, new DeltaDecimal(9, 0)).assertFails(SLUICE_BAD_DATA, "x holds 1000000000");
        scan("int32 x (DECIMAL(6,2))", 1, new DeltaDecimal(6, 1))
                .assertFails(SLUICE_BAD_DATA, "x holds 0.01, which has more digits");
        scan("int32 x (DECIMAL(6,2))", 100_000, new DeltaDecimal(6, 3))
                .assertFails(SLUICE_BAD_DATA, "x holds 1000.00, which is out of range for decimal(6,3)");
        scan("int32 x", 128, BYTE).assertFails(SLUICE_BAD_DATA, "x holds 128, which is out of range for tinyint");
        scan("int32 x (INTEGER(32,false))", -1, INTEGER).assertFails(SLUICE_BAD_DATA, "4294967295");
        scan("int64 x (INTEGER(64,false))", -1L, LONG).assertFails(SLUICE_BAD_DATA, "18446744073709551615");
        for (Scan scan :
                List.of(scan("int32 x", 1, STRING), scan("binary x", "1", LONG), scan("int64 x", 1L, TIMESTAMP))) {

            scan.assertFails(SLUICE_BAD_DATA, "cannot be read as");
        }
    }

    @Test
    void cutsTimestampsOffAtTheTablePrecision() {
        Map<String, Object> lastInstants = Map.of(
                MICROS_COLUMN,
                -1L,
                "int64 x (TIMESTAMP(MICROS,false))",
                -1L,
                "int64 x (TIMESTAMP(NANOS,true))",
                -1L,
                "int96 x",
                int96(-1, 86_399_999_999_999L));
        lastInstants.forEach(
                (stored, value) -> assertReads(stored, value, TIMESTAMP, "1969-12-31 23:59:59.999999 UTC"));
        lastInstants.forEach(
                (stored, value) -> assertReads(stored, value, TIMESTAMP_NTZ, "1969-12-31 23:59:59.999999"));
        assertReads("int64 x (TIMESTAMP(MILLIS,false))", -1L, TIMESTAMP, "1969-12-31 23:59:59.999000 UTC");
        types = Scan.MILLIS_AND_JSON;
        lastInstants.forEach((stored, value) -> assertReads(stored, value, TIMESTAMP, "1969-12-31 23:59:59.999 UTC"));
        assertReads("int64 x (TIMESTAMP(MILLIS,false))", -1L, TIMESTAMP, "1969-12-31 23:59:59.999 UTC");
    }

    @Test
    void followsTheCalendarThatTheFooterNames() {
        // The Julian 1582-01-01.
        int day = -141_704;
        long micros = day * 86_400_000_000L + 1;
        footer = Map.of(VERSION, "3.5.1");
        assertReads(DATE_COLUMN, day, DATE, "1582-01-11");
        assertReads("int96 x", int96(day, 0), TIMESTAMP, "1582-01-11 00:00:00.000000 UTC");

        footer = Map.of(VERSION, "3.0.1");
        assertReads(MICROS_COLUMN, micros, TIMESTAMP, "1582-01-11 00:00:00.000001 UTC");
        assertReads("int96 x", int96(day, 0), TIMESTAMP, "1582-01-01 00:00:00.000000 UTC");

        footer = Map.of(VERSION, "2.4.5");
        assertReads(DATE_COLUMN, day, DATE, "1582-01-01");
        assertReads(DATE_COLUMN, -719_164, DATE, "0001-01-01");
        assertReads(DATE_COLUMN, -141_428, DATE, "1582-10-04");
        assertReads(DATE_COLUMN, -141_427, DATE, "1582-10-15");
        assertReads(DATE_COLUMN, day, TIMESTAMP_NTZ, "1582-01-01 00:00:00.000000");
        assertReads(MICROS_COLUMN, micros, TIMESTAMP, "1582-01-01 00:00:00.000001 UTC");
        assertReads(MICROS_COLUMN, micros, TIMESTAMP_NTZ, "1582-01-11 00:00:00.000001");

        // Midnight in Los Angeles is 8:00 under the old rules, and local mean time under the new.
        footer = Map.of(
                VERSION,
                "3.5.1",
                "org.apache.spark.legacyINT96",
                "",
                "org.apache.spark.timeZone",
                "America/Los_Angeles");
        assertReads("int96 x", int96(day, 8 * 3_600_000_000_000L), TIMESTAMP, "1582-01-01 07:52:58.000000 UTC");
        assertReads(DATE_COLUMN, day, DATE, "1582-01-11");
        footer = Map.of(VERSION, "4.0.0", "org.apache.spark.legacyDateTime", "");
        assertReads("int64 x (TIMESTAMP(MILLIS,true))", day * 86_400_000L, TIMESTAMP, "1582-01-01 00:00:00.000000 UTC");
    }

    /** Reads the value on its own and nested, and finds it again through statistics, Bloom filter and page index. */
    private void assertReads(String stored, Object value, DeltaType type, String expected) {
        Scan scan = scan(stored, value, type);
        assertThat(scan.rows()).as(stored).containsExactly(expected, "null");
        Domain domain = Domain.singleValue(scan.type(0), scan.values(0).getFirst());
        assertThat(scan.where(scan.columns.getFirst(), domain).rows())
                .as(stored)
                .contains(expected);

        DeltaType nested = new DeltaMap(type, array(struct(field("x", type))), true);
        assertThat(new Scan(scan.file, column("m", nested)).with(types).rows())
                .as(stored)
                .containsExactly("{%s=[[%s], [null], null]}".formatted(expected, expected), "null");
    }

    private Scan scan(String stored, Object value, DeltaType type) {
        String fields = """
                optional %1$s;
                optional group m (MAP) { repeated group key_value { required %1$s;
                  optional group value (LIST) { repeated group list { optional group element { optional %1$s; } } } } }""".formatted(stored);
        Path file = write(
                directory,
                fields,
                writer -> writer.withExtraMetaData(footer)
                        .withBloomFilterEnabled("x", true)
                        .withBloomFilterNDV("x", 10)
                        .withDictionaryEncoding(false),
                List.of(of(value, one(one(of(value, list(one(value), one(null), null))))), of()));
        return new Scan(file, column("x", type)).with(types);
    }

    private static Slice bytes(String hex) {
        return wrappedBuffer(HexFormat.of().parseHex(hex));
    }

    private static Slice int96(int epochDay, long nanosOfDay) {
        return new DynamicSliceOutput(12)
                .appendLong(nanosOfDay)
                .appendInt(epochDay + 2_440_588)
                .slice();
    }
}
