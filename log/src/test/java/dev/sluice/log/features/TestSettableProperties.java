package dev.sluice.log.features;

import static dev.sluice.log.features.TableConfiguration.LOG_RETENTION;
import static dev.sluice.log.features.TableConfiguration.TARGET_FILE_SIZE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestSettableProperties {
    @Test
    void storesARetentionInTheFormThatEveryEngineReads() {
        Map.of(
                        "30d", "interval 30 days",
                        " 168 HOURS", "interval 168 hours",
                        "1week", "interval 1 week",
                        "2w", "interval 14 days",
                        "1.5 days", "interval 36 hours",
                        "interval 1 day 2 hours", "interval 26 hours",
                        "INTERVAL '7' DAY", "interval 7 days",
                        "1 minute -0.5 seconds", "interval 59500 milliseconds",
                        "0 months", "interval 0 days")
                .forEach((typed, stored) -> assertThat(SettableProperties.checkValue(LOG_RETENTION, typed))
                        .isEqualTo(stored));
        assertThatThrownBy(() -> SettableProperties.checkValue(LOG_RETENTION, "3m"))
                .hasMessageStartingWith("delta.logRetentionDuration is '3m', which could mean minutes or months");
    }

    @Test
    void storesATargetSizeAsSparkReadsIt() {
        Map.of("256mb", "256mb", "1g", "1g", "1048576", "1048576", "128 MB", "134217728", "1.5GiB", "1610612736")
                .forEach((typed, stored) -> assertThat(SettableProperties.checkValue(TARGET_FILE_SIZE, typed))
                        .isEqualTo(stored));
        Map.of("256mb", 256L << 20, "1G", 1L << 30, "1000", 1000L)
                .forEach((stored, bytes) -> assertThat(
                                new TableConfiguration(Map.of(TARGET_FILE_SIZE, stored)).targetFileSize())
                        .hasValue(bytes));
        assertThat(new TableConfiguration(Map.of(TARGET_FILE_SIZE, "-1")).targetFileSize())
                .isEmpty();
        assertThatThrownBy(() -> SettableProperties.checkValue(TARGET_FILE_SIZE, "0"))
                .hasMessageContaining("more than 0");
    }

    @Test
    void offersTheNearestKeyFeatureAndValue() {
        assertThatThrownBy(() -> SettableProperties.checkKey("delta.logRetentionDuraton"))
                .hasMessageEndingWith("Did you mean 'delta.logRetentionDuration'?");
        assertThatThrownBy(() -> SettableProperties.checkKey("delta.feature.deletionVector"))
                .hasMessageEndingWith("Did you mean 'deletionVectors'?");
        assertThatThrownBy(() -> SettableProperties.checkValue("delta.isolationLevel", "Serialisable"))
                .hasMessageEndingWith("Did you mean 'Serializable'?");
    }
}
