package dev.sluice.log.text;

import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.airlift.units.DataSize;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

final class TestSizes {
    @Test
    void readsASizeHoweverItIsTyped() {
        for (String text : List.of(
                "256MB",
                "256mb",
                " 256 MB ",
                "256m",
                "\"256MB\"",
                "256Mi",
                "256MiB",
                "256\u00a0megabytes",
                "0.25g",
                "262144kB",
                "268435456 bytes")) {
            assertThat(parse(text)).as(text).hasToString("256MB");
        }
        assertThat(parse("0").toBytes()).isZero();
    }

    @Test
    void keepsTheMeaningOfWhatTrinoReads() {
        Random random = new Random(1);
        for (String unit : List.of("B", "kB", "MB", "GB", "TB", "PB")) {
            for (int round = 0; round < 100; round++) {
                String text = random.nextInt(1000) + (round % 2 == 0 ? "" : ".125 ") + unit;
                assertThat(parse(text)).as(text).isEqualTo(DataSize.valueOf(text));
                assertThat(DataSize.valueOf(parse(text).toString())).as(text).isEqualTo(parse(text));
            }
        }
    }

    @Test
    void namesTheCauseOfARefusal() {
        Map.of(
                        "", "is empty",
                        "256", "has no unit",
                        "1,024MB", "has a separator between digits",
                        "-1MB", "is negative",
                        "1GB 1MB", "has more than one number",
                        "1 mbit", "has the unknown unit 'mbit'",
                        "10%", "is not a number with a unit",
                        "99999999PB", "is too large")
                .forEach((text, cause) -> assertThatThrownBy(() -> parse(text))
                        .hasMessageStartingWith("cap is '%s', which %s", text, cause));
    }

    private static DataSize parse(String text) {
        return Sizes.parse("cap", text, INVALID_ARGUMENTS);
    }
}
