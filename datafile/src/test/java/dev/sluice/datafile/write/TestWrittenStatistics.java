package dev.sluice.datafile.write;

import static dev.sluice.datafile.write.WrittenTable.columns;
import static dev.sluice.datafile.write.WrittenTable.configured;
import static dev.sluice.datafile.write.WrittenTable.list;
import static dev.sluice.datafile.write.WrittenTable.micros;
import static dev.sluice.datafile.write.WrittenTable.target;
import static io.airlift.slice.Slices.wrappedBuffer;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.action.AddFile;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.RowType;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TestWrittenStatistics {
    private WrittenTable table;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        table = new WrittenTable(folder);
    }

    @Test
    void statisticsNestLikeTheSchema() {
        RowType input = columns(
                "p integer, s row(x bigint, a array(integer), v json), b varbinary, m map(integer, integer), f boolean");
        AddFile file = table.write(
                        target(input, "p"),
                        input,
                        list(1, null, null, null, null),
                        list(1, list(null, list(null, null), "null"), "b", Map.of(), true),
                        list(1, list(5, null, null), "c", Map.of(1, 1), true),
                        list(1, list(-5, list(), "1"), "d", null, false))
                .getFirst();
        assertThat(file.stats()).hasValue("""
                {"numRecords":4,"minValues":{"s":{"x":-5},"f":false},"maxValues":{"s":{"x":5},"f":true},\
                "nullCount":{"s":{"x":2,"a":2,"v":2},"b":1,"m":2,"f":1}}""");
    }

    @Test
    void floatingPointBoundsAreFiniteOrAbsent() {
        assertBounds("double", "1.0", null, 1.0, Double.NaN, 2.0);
        assertBounds("double", "1.0", null, Double.NaN, 1.0, 2.0);
        assertBounds("real", "1.0", null, Float.NaN, Float.NaN, 1f);
        assertBounds("double", null, null, Double.NaN);
        assertBounds("double", null, "3.0", Double.NEGATIVE_INFINITY, 3.0);
        assertBounds("real", "1.100000023841858", null, 1.1f, Float.POSITIVE_INFINITY);
    }

    @Test
    void decimalsAreExact() {
        String big = "9".repeat(28) + "." + "9".repeat(10);
        assertBounds(
                "decimal(38,10)",
                "-" + big,
                "0.0000000001",
                new BigDecimal("1e-10"),
                new BigDecimal("-1"),
                new BigDecimal("-" + big));
        assertBounds("decimal(5,2)", "-1.50", "2.00", new BigDecimal("2"), new BigDecimal("-1.5"));
    }

    @Test
    void timesAreRoundedOutwardsToMilliseconds() {
        assertBounds(
                "timestamp(6)",
                "\"1969-12-31T23:59:59.999\"",
                "\"2024-01-01T01:02:03.457\"",
                -1L,
                micros("2024-01-01T01:02:03.456789Z"));
        assertBounds(
                "timestamp(3) with time zone",
                "\"1970-01-01T00:00:01.000Z\"",
                "\"1970-01-01T00:00:01.000Z\"",
                DateTimeEncoding.packDateTimeWithZone(1000, "Asia/Tokyo"));
        assertBounds(
                "timestamp(6)",
                null,
                "\"9999-12-31T23:59:59.999\"",
                Long.MIN_VALUE,
                micros("9999-12-31T23:59:59.999999Z"));
        assertBounds("date", "\"0001-01-01\"", null, LocalDate.of(1, 1, 1), LocalDate.of(10000, 1, 1));
    }

    @Test
    void cutStringsStillBoundTheValues() {
        String start = "a".repeat(31);
        assertBounds("varchar", '"' + start + "😀\"", '"' + start + "😁\"", start + "😀b");
        assertBounds("varchar", '"' + start + "b\"", '"' + start + "b\"", start + "b");
        assertBounds("varchar", "\"\uFFFD\"", "\"😀\"", "😀", null, "\uFFFD");
        assertBounds(
                "varchar", '"' + start + "\uD7FF\"", '"' + start + "\uE000\"", start + "\uD7FF" + "z".repeat(10_000));
        String highest = Character.toString(Character.MAX_CODE_POINT);
        assertBounds("varchar", '"' + highest.repeat(32) + '"', null, highest.repeat(33));
        assertBounds("varchar", "\"a\"", null, "a", wrappedBuffer(new byte[] {(byte) 0xff}));
        assertBounds("varchar", null, null, (Object) null);

        RowType input = columns("x varchar");
        assertThat(table.write(
                                configured(target(input), Map.of("delta.dataSkippingStringPrefixLength", "2")),
                                input,
                                list("abc"))
                        .getFirst()
                        .stats()
                        .orElseThrow())
                .contains("\"minValues\":{\"x\":\"ab\"},\"maxValues\":{\"x\":\"ac\"}");
    }

    @Test
    void propertiesChooseTheColumns() {
        RowType input = columns("a bigint, s row(x bigint, y bigint), \"b.`,c\" bigint, z bigint");
        assertThat(nullCounts(input, Map.of("delta.dataSkippingNumIndexedCols", "2"), Set.of(List.of("z"))))
                .isEqualTo("{\"a\":1,\"s\":{\"x\":1},\"z\":1}");
        assertThat(nullCounts(input, Map.of("delta.dataSkippingNumIndexedCols", "0"), Set.of()))
                .isEqualTo("{}");
        assertThat(nullCounts(input, Map.of("delta.dataSkippingStatsColumns", "S.y, `b.``,c`,gone"), Set.of()))
                .isEqualTo("{\"s\":{\"y\":1},\"b.`,c\":1}");
        assertThat(nullCounts(input, Map.of("delta.dataSkippingStatsColumns", "s"), Set.of()))
                .isEqualTo("{\"s\":{\"x\":1,\"y\":1}}");

        RowType wide = columns(IntStream.range(0, 40)
                .mapToObj(index -> "c" + index + " bigint")
                .collect(joining(",")));
        assertThat(nullCounts(wide, Map.of(), Set.of())).endsWith("\"c31\":1}");
        assertThat(nullCounts(wide, Map.of("delta.dataSkippingNumIndexedCols", "-1"), Set.of()))
                .endsWith("\"c39\":1}");
    }

    private String nullCounts(RowType input, Map<String, String> configuration, Set<List<String>> required) {
        WriteTarget target = new WriteTarget(target(input).schema(), configuration, required, false, false);
        String json = table.write(
                        target, input, Collections.nCopies(input.getFields().size(), null))
                .getFirst()
                .stats()
                .orElseThrow();
        return json.substring(json.indexOf("\"nullCount\":") + "\"nullCount\":".length(), json.length() - 1);
    }

    private void assertBounds(String type, String minimum, String maximum, Object... values) {
        RowType input = columns("x " + type);
        List<?>[] rows = Arrays.stream(values).map(Collections::singletonList).toArray(List<?>[]::new);
        assertThat(table.write(target(input), input, rows).getFirst().stats().orElseThrow())
                .contains("\"minValues\":{%s},\"maxValues\":{%s}"
                        .formatted(
                                minimum == null ? "" : "\"x\":" + minimum, maximum == null ? "" : "\"x\":" + maximum));
    }
}
