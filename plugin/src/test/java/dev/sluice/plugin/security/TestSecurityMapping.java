package dev.sluice.plugin.security;

import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.spi.StandardErrorCode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestSecurityMapping {
    @Test
    void aFileThatNoMappingCoversIsRefusedAndNotCorrupt() throws IOException {
        Lake owner = Lake.create();
        owner.run("CREATE TABLE t AS SELECT 1 x");
        new Log(owner.folder("t")).edit(0, "add", add -> add.put("path", "s3://forbidden/a.parquet"));
        Path mapping = Files.writeString(
                owner.root().resolve("mapping.json"),
                "{\"mappings\": [{\"prefix\": \"s3://allowed/\", \"useClusterDefault\": true}]}");
        // The refusal comes before any request, so the endpoint need not answer.
        try (ServerSocket endpoint = new ServerSocket(0, 0, InetAddress.ofLiteral("127.0.0.1"))) {
            Lake lake = owner.reopen(Map.of(
                    "fs.s3.enabled",
                    "true",
                    "s3.region",
                    "us-east-1",
                    "s3.endpoint",
                    "http://127.0.0.1:" + endpoint.getLocalPort(),
                    "s3.aws-access-key",
                    "unused",
                    "s3.aws-secret-key",
                    "unused",
                    "s3.security-mapping.enabled",
                    "true",
                    "s3.security-mapping.config-file",
                    mapping.toString()));
            for (String sql : List.of("TABLE t", "SELECT * FROM TABLE(system.table_changes('s', 't'))")) {
                lake.assertFails(
                        sql,
                        StandardErrorCode.PERMISSION_DENIED,
                        "s3://forbidden/a.parquet",
                        "No matching S3 security mapping");
            }
            lake.assertFails(
                    "CALL system.clone('s', 't', 's', 'copy')",
                    StandardErrorCode.PERMISSION_DENIED,
                    "No matching S3 security mapping");
        }
    }
}
