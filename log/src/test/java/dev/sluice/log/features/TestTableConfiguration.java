package dev.sluice.log.features;

import static dev.sluice.log.features.TableConfiguration.AUTO_COMPACT;
import static dev.sluice.log.features.TableConfiguration.CHANGE_DATA_FEED;
import static dev.sluice.log.features.TableConfiguration.CHECKPOINT_INTERVAL;
import static dev.sluice.log.features.TableConfiguration.FOR_EVER;
import static dev.sluice.log.features.TableConfiguration.LOG_CLEANUP;
import static dev.sluice.log.features.TableConfiguration.LOG_RETENTION;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestTableConfiguration {
    @Test
    void anOlderKeyCountsWhereTheCurrentOneIsNotSet() {
        String older = "delta.enableChangeDataCapture";
        assertThat(new TableConfiguration(Map.of(older, "TRUE")).flag(CHANGE_DATA_FEED))
                .hasValue(true);
        assertThat(new TableConfiguration(Map.of(older, "true", CHANGE_DATA_FEED, "false")).flag(CHANGE_DATA_FEED))
                .hasValue(false);
        assertThat(new TableConfiguration(Map.of(older, "true", "team", "a")).withCurrentKeys())
                .isEqualTo(Map.of(CHANGE_DATA_FEED, "true", "team", "a"));
    }

    @Test
    void theOlderSwitchForCompactionWinsOnlyWhenItIsOn() {
        String older = "delta.autoOptimize";
        assertThat(new TableConfiguration(Map.of(older, "true", AUTO_COMPACT, "false")).get(AUTO_COMPACT))
                .hasValue("true");
        assertThat(new TableConfiguration(Map.of(older, "false", AUTO_COMPACT, "auto")).get(AUTO_COMPACT))
                .hasValue("auto");
        assertThat(new TableConfiguration(Map.of(older, "false")).get(AUTO_COMPACT))
                .isEmpty();
    }

    @Test
    void saysWhatTheTableItselfSets() {
        TableConfiguration set = new TableConfiguration(
                Map.of("DELTA.logretentionduration", "1 month", LOG_CLEANUP, "maybe", CHECKPOINT_INTERVAL, "+7"));
        assertThat(set.retention(LOG_RETENTION)).hasValue(FOR_EVER);
        assertThat(set.flag(LOG_CLEANUP)).isEmpty();
        assertThat(set.number(CHECKPOINT_INTERVAL)).hasValue(7L);
        assertThat(new TableConfiguration(Map.of()).retention(LOG_RETENTION)).isEmpty();
    }
}
