package dev.sluice.optimizeprocedure.race;

import static io.trino.spi.type.VariantType.VARIANT;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.HashCode;
import io.airlift.slice.Slices;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.variant.Variant;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class TestFingerprints {
    @Test
    void aVariantKeepsItsFingerprintWhenItIsShredded() {
        Variant withUnusedKeys = Variant.fromObject(Map.of("unused", Map.of("n", List.of((byte) 1))))
                .getObjectField(Slices.utf8Slice("unused"))
                .orElseThrow();
        assertThat(of(withUnusedKeys)).isEqualTo(of(Map.of("n", List.of(1L))));
    }

    @Test
    void variantsThatDifferAreToldApart() {
        assertThat(Stream.of(
                                1,
                                "1",
                                1.0,
                                0.0,
                                -0.0,
                                new BigDecimal("1.0"),
                                new BigDecimal("1.00"),
                                List.of(),
                                Map.of(),
                                List.of(List.of(1), 1),
                                List.of(List.of(1, 1)),
                                Map.of("a", 1),
                                Map.of("A", 1))
                        .map(TestFingerprints::of))
                .doesNotHaveDuplicates();
    }

    private static HashCode of(Object value) {
        Variant variant = value instanceof Variant given ? given : Variant.fromObject(value);
        return Fingerprints.of(List.of(TypeUtils.writeNativeValue(VARIANT, variant)), 0);
    }
}
