package dev.sluice.plugin.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Throwables;
import dev.sluice.plugin.metastore.GlueServer;
import dev.sluice.plugin.testing.FileTree;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.LogTexts;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TestSecrets {
    private static final String SECRET = "a-secret-of-this-test";

    @Test
    void noSecretReachesALogAnErrorAPlanOrAFile(@TempDir Path root) throws IOException {
        List<String> texts = new CopyOnWriteArrayList<>();
        try (LogTexts _ = new LogTexts(texts);
                GlueServer glue = new GlueServer()) {
            Map<String, String> properties = new HashMap<>(glue.clientProperties());
            properties.putAll(Map.of(
                    "hive.metastore",
                    "glue",
                    "hive.metastore.glue.aws-secret-key",
                    SECRET,
                    "fs.local.enabled",
                    "true",
                    "local.location",
                    "/"));
            properties.putAll(Map.of(
                    "fs.s3.enabled",
                    "true",
                    "s3.endpoint",
                    "http://" + glue.address(),
                    "s3.region",
                    "us-east-1",
                    "s3.path-style-access",
                    "true",
                    "s3.max-error-retries",
                    "1",
                    "s3.aws-access-key",
                    "sluice",
                    "s3.aws-secret-key",
                    SECRET));
            Lake lake = Lake.ofCatalog(root, properties);
            lake.run("CREATE SCHEMA s WITH (location = 'file://%s')".formatted(root));
            lake.run("CREATE TABLE t AS SELECT 1 AS x");
            for (String sql : List.of(
                    "EXPLAIN ANALYZE VERBOSE INSERT INTO t TABLE t",
                    "EXPLAIN (FORMAT JSON) UPDATE t SET x = 2",
                    "SHOW CREATE TABLE t",
                    "SHOW SESSION",
                    "TABLE \"t$properties\"")) {
                texts.add(lake.run(sql).getMaterializedRows().toString());
            }
            // The server is no S3, so the request fails.
            texts.add(Throwables.getStackTraceAsString(catchThrowable(
                    () -> lake.run("CREATE TABLE remote (x int) WITH (location = 's3://lake/remote')"))));
            properties.put("delta.max-split-size", "much");
            texts.add(Throwables.getStackTraceAsString(catchThrowable(() -> Lake.ofCatalog(root, properties))));
        }
        for (Path file : FileTree.files(root).toList()) {
            texts.add(Files.readString(file, StandardCharsets.ISO_8859_1));
        }
        assertThat(String.join("\n", texts))
                .contains("s3.aws-secret-key", "s3://lake/remote", "commitInfo", "'much'")
                .doesNotContain(SECRET);
    }
}
