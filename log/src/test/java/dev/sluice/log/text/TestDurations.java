package dev.sluice.log.text;

import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

final class TestDurations {
    @Test
    void readsAWeekHoweverItIsTyped() {
        for (String text : List.of(
                "7d",
                "7D",
                "168 HOURS",
                "1 week",
                " 7d",
                "7d\t",
                "interval 7 days",
                "INTERVAL '7' DAY",
                "interval '7 days'",
                "7\u00a0days",
                "1w",
                "\"7d\"",
                "7.0d",
                "6d24h",
                "6 days, 24 hrs",
                "6 days and 24 hours",
                "167H60M",
                "P7D",
                "pt168h",
                "10080 min",
                "10080m",
                "+7d",
                "6.048e5s")) {
            assertThat(parse(text)).as(text).isEqualTo(Duration.ofDays(7));
        }
        assertThat(parse("0")).isZero();
    }

    @Test
    void keepsTheMeaningOfWhatTrinoReads() {
        Random random = new Random(1);
        for (String unit : List.of("ns", "us", "ms", "s", "m", "h", "d")) {
            for (int round = 0; round < 100; round++) {
                String text = random.nextInt(10_000) + (round % 2 == 0 ? "" : ".25 ") + unit;
                io.airlift.units.Duration read = Durations.toAirlift(parse(text));
                assertThat(read.toMillis())
                        .as(text)
                        .isEqualTo(io.airlift.units.Duration.valueOf(text).toMillis());
                assertThat(parse(read.toString())).as(text).isEqualTo(parse(text));
            }
        }
    }

    @Test
    void namesTheCauseOfARefusal() {
        Map.ofEntries(
                        Map.entry(" ", "is empty"),
                        Map.entry("7", "has no unit"),
                        Map.entry("1h 30", "has no unit"),
                        Map.entry("1M", "could mean minutes or months"),
                        Map.entry("1 month", "has months or years"),
                        Map.entry("1y", "has months or years"),
                        Map.entry("P1M", "is no ISO duration"),
                        Map.entry("1,5h", "has a separator between digits"),
                        Map.entry("1 000 s", "has a separator between digits"),
                        Map.entry("-1d", "is negative"),
                        Map.entry("7 dyas", "has the unknown unit 'dyas'"),
                        Map.entry("01:30:00", "is not a number with a unit"),
                        Map.entry("7d\0", "is not a number with a unit"),
                        Map.entry("7d\tmore", "is not a number with a unit"),
                        Map.entry("7d;", "is not a number with a unit"),
                        Map.entry("99999999999999999 weeks", "is too long"))
                .forEach((text, cause) -> assertThatThrownBy(() -> parse(text))
                        .hasMessageStartingWith("wait is '%s', which %s", text, cause));
    }

    @Test
    void readsAStoredIntervalOnlyAsSparkDoes() {
        assertThat(Durations.ofInterval("INTERVAL 1 Week -2 days")).hasValue(Duration.ofDays(5));
        assertThat(Durations.ofInterval("+ 3 hours 1.5 seconds"))
                .hasValue(Duration.ofHours(3).plusMillis(1500));
        assertThat(Durations.ofInterval("0 years 0 months 30 days")).hasValue(Duration.ofDays(30));
        for (String text : List.of(
                "",
                "interval",
                "-1 day",
                "1 month",
                "1.5 days",
                "7",
                "0",
                "30d",
                "P7D",
                "\"7 days\"",
                "'7' days",
                "1 day and 2 hours",
                "1.5e1 days",
                "7\u00a0days",
                "99999999999999999 weeks")) {
            assertThat(Durations.ofInterval(text)).as(text).isEmpty();
        }
    }

    private static Duration parse(String text) {
        return Durations.parse("wait", text, INVALID_ARGUMENTS);
    }
}
