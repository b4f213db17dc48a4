package dev.sluice.plugin.metastore;

import static io.trino.plugin.hive.HiveErrorCode.HIVE_METASTORE_ERROR;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.io.MoreFiles;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Glue's client has a cache that the search for clones cannot go around. */
@Tag("slow")
final class TestCloneSearchInGlue {
    @Test
    void findsWhatTheCacheHidesAndPassesOverOnlyADenial(@TempDir Path root) throws IOException {
        try (GlueServer glue = new GlueServer()) {
            Lake cached = open(root, glue, "1h");
            Lake elsewhere = open(root, glue, "0s");
            cached.run("CREATE SCHEMA s");
            cached.run("CREATE TABLE source AS SELECT 1 x");
            cached.run("CREATE TABLE known AS SELECT 2 x");
            Path records = new Log(cached.folder("source")).file("_sluice/clones");
            for (String schema : new String[] {"s", "other"}) {
                cached.run("SELECT * FROM information_schema.columns");
                elsewhere.run("CREATE SCHEMA IF NOT EXISTS " + schema);
                elsewhere.run("DROP TABLE IF EXISTS s.known");
                elsewhere.run("CALL system.clone('s', 'source', '%s', 'known', 'shallow')".formatted(schema));
                // Another engine's clone has no record.
                MoreFiles.deleteRecursively(records);
                cached.assertFails("DROP TABLE source", NOT_SUPPORTED, schema + ".known");
            }

            String vacuum = "CALL system.vacuum('s', 'source')";
            refuseListings(glue, "InvalidInputException");
            cached.assertFails(vacuum, HIVE_METASTORE_ERROR, "Nothing was deleted");
            refuseListings(glue, "AccessDeniedException");
            cached.run(vacuum);
            assertThat(cached.count("SELECT count(*) FROM \"source$history\"")).isEqualTo(3);
        }
    }

    private static void refuseListings(GlueServer glue, String error) {
        glue.beforeCall(call -> {
            if (call.equals("GetTables")) {
                throw new GlueServer.Refusal(error);
            }
        });
    }

    private static Lake open(Path root, GlueServer glue, String cacheTtl) {
        return Lake.ofCatalog(
                root,
                ImmutableMap.<String, String>builder()
                        .put("hive.metastore", "glue")
                        .putAll(glue.clientProperties())
                        .put("hive.metastore.glue.default-warehouse-dir", "file://" + root)
                        .put("hive.metastore-cache-ttl", cacheTtl)
                        .put("fs.local.enabled", "true")
                        .put("local.location", "/")
                        .buildOrThrow());
    }
}
