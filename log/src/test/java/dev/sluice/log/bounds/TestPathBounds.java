package dev.sluice.log.bounds;

import static dev.sluice.log.schema.DeltaPrimitive.BYTE;
import static dev.sluice.log.schema.DeltaPrimitive.DOUBLE;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static dev.sluice.log.schema.DeltaPrimitive.VARIANT;
import static io.airlift.slice.Slices.utf8Slice;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.VariantPath;
import dev.sluice.log.variant.VariantBounds;
import io.airlift.slice.Slice;
import io.trino.spi.variant.Variant;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class TestPathBounds {
    @Test
    void readsBoundsAsSparkEncodesThem() {
        // An unsorted dictionary, then the value, then zeros up to a multiple of four bytes.
        String statistics = statistics(
                "0rJl95HpNdvjbtatpi(cu0wW^cTu=P0096c4jMddzy]{KA+PA73&{td",
                "0rJl95HpNdvjbtatpi(cu0wW^cTu=P009693lsp#A+O%1BpqWW");
        assertThat(bounds(statistics, STRING, "a")).containsExactly(utf8Slice("min-string"), utf8Slice("variant"));
        assertThat(bounds(statistics, LONG, "b", "c")).containsExactly(1L, 100L);
        assertThat(bounds(statistics, DOUBLE, "b", "c")).containsExactly(1.0, 100.0);
        assertThat(bounds(statistics, STRING, "b", "c")).isEmpty();
        assertThat(bounds(statistics, STRING, "A")).isEmpty();
    }

    /** Spark 4.1 wrote these for 20 documents. Its column of d holds integers and one decimal, and m has mixed types. */
    @Test
    void readsTheBoundsOfAFileOfSpark() {
        String statistics = statistics(
                "0r&Dc4IQ0hbWhTlcTw04cT!SpcTw04cVZUvbWhT8cTx}7vKCCbtpi@et(>fi0r-x7gylez5>iYr00000"
                        + "0000o0000000000FQhS*Du%)-Du%)-Du%)-Du%)-Du%)-Du%)-Du%)-DkHe)00000001nB0000000000",
                "0r&Dc4IQ0hbWhTlcTw04cT!SpcTw04cVZUvbWhT8cTx}7vKCCbtpi@et(>fi0r-x7hWI.H5>S#O00000"
                        + "0000o6951j00000K:qt1Du%)-Du%)-Du%)-Du%)-Du%)-Du%)-Du%)-DI0okZzId{00000001nBZ5Ock00000");
        assertThat(bounds(statistics, LONG, "a.b")).containsExactly(0L, 19L);
        assertThat(bounds(statistics, LONG, "a", "b")).containsExactly(100L, 119L);
        assertThat(bounds(statistics, DOUBLE, "d")).containsExactly(0.0, 19.0);
        assertThat(bounds(statistics, LONG, "d")).isEmpty();
        assertThat(bounds(statistics, LONG, "m")).isEmpty();
        List<Object> cut = bounds(statistics, STRING, "s");
        assertThat(utf8Slice("z".repeat(40) + "9")).isBetween((Slice) cut.getFirst(), (Slice) cut.getLast());
    }

    @Test
    void givesBothBoundsOrNeither() {
        String statistics = statistics(
                encode(Map.of("$['n']", 1, "$['low']", 1, "$['x']", 1.0, "$['d']", new BigDecimal("0.10"))),
                encode(Map.of("$['n']", 300, "$['x']", Double.NaN, "$['d']", new BigDecimal("2.50"))));
        assertThat(bounds(statistics, LONG, "n")).containsExactly(1L, 300L);
        assertThat(bounds(statistics, BYTE, "n")).isEmpty();
        assertThat(bounds(statistics, LONG, "low")).isEmpty();
        assertThat(bounds(statistics, DOUBLE, "x")).isEmpty();
        assertThat(bounds(statistics, DOUBLE, "d")).containsExactly(0.1, 2.5);
        assertThat(bounds(statistics, LONG, "d")).isEmpty();
    }

    @Test
    void aNumberInAPathMayBeAnIndex() {
        String encoded = encode(Map.of("$['0']", 1));
        assertThat(bounds(statistics(encoded, encoded), LONG, "0")).isEmpty();
    }

    @Test
    void damagedBoundsAreUnknown() {
        String encoded = encode(Map.of("$['n']", 1));
        for (int length = 0; length < encoded.length() - 5; length++) {
            assertThat(bounds(statistics(encoded, encoded.substring(0, length)), LONG, "n"))
                    .isEmpty();
        }
    }

    private static String encode(Map<String, Object> bounds) {
        return VariantBounds.encode(Variant.fromObject(bounds));
    }

    private static String statistics(String min, String max) {
        return "{\"maxValues\":{\"v\":\"%s\"},\"minValues\":{\"v\":\"%s\"}}".formatted(max, min);
    }

    private static List<Object> bounds(String statistics, DeltaType type, String... steps) {
        ColumnRef cast = ColumnRef.of(new DeltaField("v", VARIANT), ColumnMappingMode.NONE)
                .at(new VariantPath(List.of(steps), false, VariantPath.Form.CAST, Optional.of(type)));
        ColumnBounds bounds = StatisticsDecoder.decodeRanges(List.of(cast), _ -> utf8Slice(statistics), 1)
                .getFirst();
        return Stream.concat(bounds.min(0).stream(), bounds.max(0).stream()).toList();
    }
}
