package dev.sluice.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.plugin.testing.Lake;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestCatalogValues {
    @Test
    void respellsThePropertiesOfSluiceAndOfItsClients() {
        assertRespelt("delta.vacuum.min-retention", "1 WEEK", "7.00d");
        assertRespelt("delta.security", "Read only", "READ_ONLY");
        assertRespelt("fs.cache.max-sizes", "1g, 1.5 GiB", "1GB,1536MB");
        assertRespelt("parquet.writer.page-size", "1mb", "1MB");
        assertRespelt("hive.metastore-timeout", "90 sec", "90.00s");
        assertRespelt("hive.metastore-cache-ttl", "0", "0.00d");
        assertRespelt("hive.dfs-timeout", "2 minutes", "2.00m");
        assertRespelt("s3.streaming.part-size", "16m", "16MB");
        assertRespelt("s3.socket-timeout", "16m", "16.00m");
        assertRespelt("s3.aws-secret-key", "\"16m ", "\"16m ");
    }

    @Test
    void respellsThePropertiesOfUnityCatalog() {
        assertRespelt("unity.uri", "https://unity.example.com\n", "https://unity.example.com");
        assertRespelt("unity.vended-credentials", "false ", "false");
        assertRespelt("unity.http-client.request-timeout", "90 sec", "90.00s");
        assertRespelt("unity.oauth2.client-secret", "'a", "'a");
        for (String name : List.of("unity.uri", "unity.catalog", "unity.token", "unity.oauth2.client-secret")) {
            assertThatThrownBy(() -> CatalogValues.respell(Map.of(name, "\"hidden\"")))
                    .hasMessageStartingWith(name + " is in quotes")
                    .hasMessageNotContaining("hidden");
        }
    }

    private static void assertRespelt(String name, String typed, String respelt) {
        assertThat(CatalogValues.respell(Map.of(name, typed))).isEqualTo(Map.of(name, respelt));
    }

    @Test
    void namesThePropertyAndTheCause() {
        assertRefused("delta.max-split-size", "64", "has no unit");
        assertRefused("fs.cache.ttl", "1M", "could mean minutes or months");
        assertRefused("delta.compression-codec", "", "must be 'none' or 'snappy'");
        assertRefused("delta.compression-codec", "ｇｚｉｐ", "or 'gzip'");
        assertRefused("hive.metastore", "file.", "Did you mean 'file'?");
        assertRefused("hive.metastore", "\"file\"", "takes quotes as part of a value");
        assertRefused("fs.local.enabled", "\"true\"", "takes quotes as part of a value");
    }

    private static void assertRefused(String name, String typed, String cause) {
        assertThatThrownBy(() -> CatalogValues.respell(Map.of(name, typed)))
                .hasMessageStartingWith(name)
                .hasMessageContaining(cause);
    }

    @Test
    void aCatalogStartsWithTypedValues() {
        Lake lake = Lake.create(Map.of("delta.target-max-file-size", "0.25 g"));
        assertThat(lake.run("SHOW SESSION LIKE '%s.target_max_file_size'".formatted(lake.catalog()))
                        .getMaterializedRows()
                        .getFirst()
                        .getField(1))
                .isEqualTo("256MB");
    }

    @Test
    void aCatalogThatCannotStartSaysWhatToChange() {
        assertThatThrownBy(() -> Lake.create(Map.of("s3.region", "us-east-1", "delta.vacuum.min-retension", "7d")))
                .hasMessageContainingAll(
                        "s3.region is set, but its store is not switched on. Add fs.s3.enabled=true",
                        "'delta.vacuum.min-retention'");
    }
}
