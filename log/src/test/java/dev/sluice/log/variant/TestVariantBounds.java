package dev.sluice.log.variant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.trino.spi.variant.Variant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

final class TestVariantBounds {
    @Test
    void textsOfEveryLengthComeBack() {
        for (int length : new int[] {0, 1, 2, 3, 300, 70_000}) {
            Variant bounds = Variant.fromObject(Map.of("$['" + "k".repeat(length) + "']", "text", "$['b']", 1L));
            Variant decoded = VariantBounds.decode(VariantBounds.encode(bounds)).orElseThrow();
            assertThat(decoded.metadata()).isEqualTo(bounds.metadata());
            assertThat(decoded.data()).isEqualTo(bounds.data());
        }
    }

    @Test
    void whatIsNoObjectIsNoBound() {
        for (String text : List.of("", "abc", "~~~~~", "00000", VariantBounds.encode(Variant.ofLong(1)))) {
            assertThat(VariantBounds.decode(text)).as(text).isEmpty();
        }
        String whole = VariantBounds.encode(Variant.fromObject(Map.of("$['a']", "some text", "$['b']", 1L)));
        Random random = new Random(19);
        for (int round = 0; round < 5000; round++) {
            char[] damaged = whole.toCharArray();
            damaged[random.nextInt(damaged.length)] = (char) random.nextInt('!', '~');
            assertThatCode(() -> VariantBounds.decode(new String(damaged))).doesNotThrowAnyException();
        }
    }

    @Test
    void pathsAreNormalized() {
        assertThat(VariantBounds.path(List.of())).isEqualTo("$");
        assertThat(VariantBounds.path(List.of("a.b", "it's\\", "\n\u000b\"\u00E9")))
                .isEqualTo("$['a.b']['it\\'s\\\\']['\\n\\u000b\"\u00E9']");
    }
}
