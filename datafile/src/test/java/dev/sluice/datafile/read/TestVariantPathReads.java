package dev.sluice.datafile.read;

import static dev.sluice.datafile.read.ParquetFile.list;
import static dev.sluice.datafile.read.ParquetFile.of;
import static dev.sluice.datafile.read.ParquetFile.one;
import static dev.sluice.datafile.read.ParquetFile.write;
import static dev.sluice.log.schema.DeltaPrimitive.BOOLEAN;
import static dev.sluice.log.schema.DeltaPrimitive.BYTE;
import static dev.sluice.log.schema.DeltaPrimitive.DOUBLE;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static dev.sluice.log.schema.DeltaPrimitive.VARIANT;
import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.schema.VariantPath;
import dev.sluice.log.schema.VariantPath.Form;
import io.airlift.slice.Slice;
import io.trino.operator.scalar.JsonFunctions;
import io.trino.operator.scalar.JsonPath;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.predicate.Domain;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.variant.Variant;
import io.trino.type.BigintOperators;
import io.trino.type.VarcharOperators;
import io.trino.type.VariantOperators;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Trino's own functions on the whole variant are the oracle. */
final class TestVariantPathReads {
    private static final ColumnRef V = Scan.column("v", VARIANT);
    private static final Slice NO_KEYS = Variant.NULL_VALUE.metadata().toSlice();
    private static final Slice NULL_VALUE = Variant.NULL_VALUE.data();
    private static final String ONE_KEY = """
            optional group v { required binary metadata; optional binary value; optional group typed_value {
              required group n { optional binary value; optional %s; } } }""";
    private static final List<List<String>> PATHS = Stream.of(
                    "n",
                    "N",
                    "n x",
                    "s",
                    "s 0",
                    "price",
                    "user",
                    "user id",
                    "user name",
                    "user id x",
                    "tags",
                    "tags 1",
                    "tags 9",
                    "rare",
                    "rare 1",
                    "rare 1 deep",
                    "none",
                    "0",
                    "1")
            .map(path -> List.of(path.split(" ")))
            .toList();

    @TempDir
    Path directory;

    @Test
    void pathsOfAShreddedFile() {
        Variant rest = Variant.fromObject(Map.of("N", 2, "rare", List.of(1e10, Map.of("deep", "x")), "0", true));
        Variant user = Variant.fromObject(Map.of("name", "\u00E9\""));
        Slice text = Variant.ofString("12").data();
        assertPaths(write(
                directory,
                """
                optional group v { required binary metadata; optional binary value; optional group typed_value {
                  required group n { optional binary value; optional int64 typed_value; }
                  required group s { optional binary value; optional binary typed_value (STRING); }
                  required group price { optional int64 typed_value (DECIMAL(18,2)); }
                  required group user { optional binary value; optional group typed_value {
                    required group id { optional binary value; optional int32 typed_value; } } }
                  required group tags { optional binary value; optional group typed_value (LIST) { repeated group list {
                    required group element { optional binary value; optional int32 typed_value; } } } }
                } }""",
                one(of(
                        rest.metadata().toSlice(),
                        rest.data(),
                        of(
                                of(null, 1L),
                                of(null, "a"),
                                of(150L),
                                of(null, of(of(null, 7))),
                                of(null, list(of(null, 2), of(text, null)))))),
                one(null),
                one(of(
                        user.metadata().toSlice(),
                        null,
                        of(
                                of(text, null),
                                of(null, "\uD83D\uDE00"),
                                of(123456789012345679L),
                                of(user.data(), of(of(NULL_VALUE, null))),
                                of(null, list())))),
                one(of(NO_KEYS, null, of(of(NULL_VALUE, null), of(), of(), of(NULL_VALUE, null), of(text, null)))),
                one(of(NO_KEYS, null, of(of(null, 1L << 40), of(null, ""), of(-1L), of(null, of(of())), of()))),
                one(of(NO_KEYS, text, null)),
                one(of(NO_KEYS, Variant.fromObject(List.of(5, "six")).data(), null)),
                one(of(NO_KEYS, null, of(of(), of(), of(), of(), of())))));
    }

    @Test
    void pathsOfAnUnshreddedFile() {
        Stream<Variant> documents = Stream.of(
                        Map.of(
                                "n",
                                1,
                                "N",
                                0.1f,
                                "s",
                                "x",
                                "price",
                                new BigDecimal("0.00000001"),
                                "tags",
                                List.of(1, 2)),
                        Map.of("n", Double.NaN, "s", LocalDate.of(2020, 1, 2), "user", Map.of("id", -0.0)),
                        Map.of("n", wrappedBuffer((byte) -1, (byte) -1), "user", "x", "price", 1e300),
                        List.of(Map.of(), "y"),
                        true)
                .map(Variant::fromObject);
        Variant twice = Variant.fromObject(Map.of("n", 1, "s", 2));
        Slice sameKeys = twice.data().copy();
        sameKeys.setByte(3, sameKeys.getByte(2));
        assertPaths(write(
                directory,
                "optional group v { required binary metadata; required binary value; }",
                Stream.concat(documents, Stream.of(Variant.from(twice.metadata(), sameKeys)))
                        .map(document -> one(of(document.metadata().toSlice(), document.data())))
                        .toArray(List<?>[]::new)));
    }

    @Test
    void bytesThatAreNoTextPrintAsInJson() {
        Path file = oneKey("binary typed_value (STRING)", Stream.of("a", wrappedBuffer((byte) 'b', (byte) 0xFF)));
        assertThat(new Scan(file, V.at(path(Form.TEXT, "n"))).values(0))
                .containsExactly(utf8Slice("a"), utf8Slice("b\uFFFD"));
    }

    @Test
    void textsOfFewNumbersComeInADictionary() {
        Path file = oneKey(
                "int64 typed_value", IntStream.range(0, 12_000).mapToObj(row -> (long) (row < 2047 ? row % 3 : row)));
        Scan scan = new Scan(file, V.at(path(Form.TEXT, "n")));
        List<Page> pages = scan.pages();
        assertThat(pages.get(9).getBlock(0)).isInstanceOf(DictionaryBlock.class);
        assertThat(pages.stream().flatMap(page -> scan.rows(page).stream()))
                .containsExactlyElementsOf(IntStream.range(0, 12_000)
                        .mapToObj(row -> String.valueOf(row < 2047 ? row % 3 : row))
                        .toList());
    }

    @Test
    void aRowGroupIsSkippedOnlyIfTheCastConvertsAllItsValues() {
        Slice text = Variant.ofString("1000").data();
        List<List<?>> rows = new ArrayList<>();
        for (long row = 0; row < 400; row++) {
            rows.add(one(
                    row == 350
                            ? of(NO_KEYS, text, null)
                            : of(NO_KEYS, null, one(row == 150 ? of(text, null) : of(null, row)))));
        }
        Path file = write(
                directory,
                ONE_KEY.formatted("int64 typed_value"),
                writer -> writer.withRowGroupRowCountLimit(100),
                rows);
        VariantPath json = path(Form.TEXT, "n");
        VariantPath subscript = new VariantPath(List.of("n"), true, Form.VARIANT, Optional.empty());
        assertThat(groupsRead(file, json.castTo(LONG), Domain.singleValue(BIGINT, 1000L)))
                .isEqualTo(1);
        assertThat(groupsRead(file, json.castTo(LONG), Domain.singleValue(BIGINT, 5L)))
                .isEqualTo(2);
        assertThat(groupsRead(file, subscript.castTo(LONG), Domain.singleValue(BIGINT, 1000L)))
                .isEqualTo(2);
        assertThat(groupsRead(file, json.castTo(BYTE), Domain.singleValue(Scan.EXACT.toTrino(BYTE), -1L)))
                .isEqualTo(3);
        assertThat(groupsRead(file, json.castTo(STRING), Domain.singleValue(VARCHAR, utf8Slice("x"))))
                .isEqualTo(4);
    }

    private static long groupsRead(Path file, VariantPath cast, Domain domain) {
        Scan scan = new Scan(file, V.at(cast)).where(V.at(cast), domain);
        scan.rows();
        return scan.metric("rowGroupsRead");
    }

    private Path oneKey(String leaf, Stream<?> values) {
        return write(
                directory,
                ONE_KEY.formatted(leaf),
                values.map(value -> one(of(NO_KEYS, null, one(of(null, value)))))
                        .toArray(List<?>[]::new));
    }

    private static VariantPath path(Form form, String... steps) {
        return new VariantPath(List.of(steps), false, form, Optional.empty());
    }

    private static void assertPaths(Path file) {
        List<Object> texts = new Scan(file, V).with(Scan.MILLIS_AND_JSON).values(0);
        List<Object> variants = new Scan(file, V).values(0);
        for (List<String> steps : PATHS) {
            assertJsonPath(file, steps, texts);
            assertSubscripts(file, steps, variants);
        }
        // Together, and beside the whole, they share their leaves.
        List<ColumnRef> all = PATHS.stream()
                .map(steps -> V.at(new VariantPath(steps, false, Form.JSON, Optional.empty())))
                .toList();
        List<List<Object>> alone = all.stream()
                .map(column -> read(file, Scan.MILLIS_AND_JSON, List.of(column)).getFirst())
                .toList();
        assertThat(read(file, Scan.MILLIS_AND_JSON, all)).isEqualTo(alone);
        assertThat(read(
                        file,
                        Scan.MILLIS_AND_JSON,
                        Stream.concat(all.stream(), Stream.of(V, all.getFirst()))
                                .toList()))
                .isEqualTo(Stream.concat(alone.stream(), Stream.of(texts, alone.getFirst()))
                        .toList());
    }

    private static void assertJsonPath(Path file, List<String> steps, List<Object> documents) {
        JsonPath oracle = new JsonPath(steps.stream().collect(Collectors.joining("\"][\"", "$[\"", "\"]")));
        VariantPath text = new VariantPath(steps, false, Form.TEXT, Optional.empty());
        List<DeltaType> casts = List.of(LONG, INTEGER, DOUBLE, BOOLEAN, STRING);
        List<List<Object>> columns = read(
                file,
                Scan.MILLIS_AND_JSON,
                Stream.concat(
                                Stream.of(text, new VariantPath(steps, false, Form.JSON, Optional.empty())),
                                casts.stream().flatMap(type -> Stream.of(text.castTo(type), text.otherThan(type))))
                        .map(V::at)
                        .toList());
        for (int row = 0; row < documents.size(); row++) {
            Slice document = (Slice) documents.get(row);
            Slice expected = document == null ? null : JsonFunctions.jsonExtractScalar(document, oracle);
            Slice json = (Slice) columns.get(1).get(row);
            assertThat(columns.getFirst().get(row))
                    .as("%s in row %s", steps, row)
                    .isEqualTo(expected);
            assertThat(json == null ? null : JsonFunctions.jsonExtract(json, new JsonPath("$")))
                    .as("%s in row %s", steps, row)
                    .isEqualTo(document == null ? null : JsonFunctions.jsonExtract(document, oracle));
            for (int cast = 0; cast < casts.size(); cast++) {
                Object converted = columns.get(2 + 2 * cast).get(row);
                assertThat(columns.get(3 + 2 * cast).get(row)).isEqualTo(converted == null ? expected : null);
                if (converted != null) {
                    assertThat(converted).isEqualTo(cast(expected, casts.get(cast)));
                }
            }
        }
    }

    private static Object cast(Slice text, DeltaType type) {
        return switch (type) {
            case LONG -> VarcharOperators.castToBigint(text);
            case INTEGER -> BigintOperators.castToInteger(VarcharOperators.castToBigint(text));
            case DOUBLE -> VarcharOperators.castToDouble(text);
            case BOOLEAN -> VarcharOperators.castToBoolean(text);
            default -> text;
        };
    }

    private static void assertSubscripts(Path file, List<String> steps, List<Object> documents) {
        VariantPath path = new VariantPath(steps, true, Form.VARIANT, Optional.empty());
        List<List<Object>> columns = read(file, Scan.EXACT, List.of(V.at(path), V.at(path.obstacles())));
        for (int row = 0; row < documents.size(); row++) {
            Variant document = (Variant) documents.get(row);
            Variant value = (Variant) columns.getFirst().get(row);
            Variant obstacle = (Variant) columns.getLast().get(row);
            assertThat(outcome(() -> value == null ? subscripts(obstacle, List.of("any")) : value))
                    .as("%s in row %s", steps, row)
                    .isEqualTo(outcome(() -> subscripts(document, steps)));
        }
    }

    private static Variant subscripts(Variant document, List<String> keys) {
        Variant value = document;
        for (String key : keys) {
            value = value == null ? null : VariantOperators.dereference(value, utf8Slice(key));
        }
        return value;
    }

    private static String outcome(Supplier<Variant> expression) {
        try {
            return Optional.ofNullable(expression.get())
                    .map(value -> value.primitiveType() + " "
                            + VariantOperators.castToJson(value).toStringUtf8())
                    .orElse("NULL");
        } catch (TrinoException e) {
            return e.getMessage();
        }
    }

    private static List<List<Object>> read(Path file, TypeMapping types, List<ColumnRef> columns) {
        Scan scan = new Scan(file, columns.toArray(ColumnRef[]::new)).with(types);
        List<Page> pages = scan.pages();
        return IntStream.range(0, columns.size())
                .mapToObj(channel -> pages.stream()
                        .flatMap(page -> IntStream.range(0, page.getPositionCount())
                                .mapToObj(row ->
                                        TypeUtils.readNativeValue(scan.type(channel), page.getBlock(channel), row)))
                        .toList())
                .toList();
    }
}
