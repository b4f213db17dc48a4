package dev.sluice.plugin.metadata;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
final class TestListings {
    private static final int TABLES = 1000;
    private static final int PARALLELISM = 6;

    @Test
    void listsAThousandTablesInParallelWithoutTheirFiles() throws IOException {
        Lake writer = Lake.create();
        Path tables = writer.root().resolve("tables");
        writer.run("CREATE TABLE model (x int, y varchar) COMMENT 'about it' WITH (location = 'file://%s/model')"
                .formatted(tables));
        // Whoever loads the list of files fails at this entry.
        String commit =
                Log.withoutSeal(Log.read(new Log(tables.resolve("model")).commit(0))) + "{\"add\":{\"size\":1}}\n";
        Path schema = writer.root().resolve("metastore/s");
        String entry = Files.readString(schema.resolve("model/.trinoSchema"));
        for (int index = 1; index < TABLES; index++) {
            String name = "t" + index;
            Log.write(new Log(tables.resolve(name)).commit(0), commit);
            Files.writeString(
                    Files.createDirectory(schema.resolve(name)).resolve(".trinoSchema"),
                    entry.replace("tables/model", "tables/" + name));
        }

        CountDownLatch together = new CountDownLatch(PARALLELISM);
        AtomicBoolean waitedInVain = new AtomicBoolean();
        Lake lake = writer.watching(
                Map.of("delta.metadata.parallelism", Integer.toString(PARALLELISM)), "newInputFile", _ -> {
                    together.countDown();
                    if (!waitedInVain.get() && !Uninterruptibles.awaitUninterruptibly(together, 20, TimeUnit.SECONDS)) {
                        waitedInVain.set(true);
                    }
                });
        lake.assertRows(
                "SELECT column_name, count(*) FROM system.jdbc.columns WHERE table_cat = '%s' AND table_schem = 's' GROUP BY 1"
                        .formatted(lake.catalog()),
                "VALUES ('x', BIGINT '%1$s'), ('y', %1$s)".formatted(TABLES));
        assertThat(together.getCount()).isZero();
        assertThat(waitedInVain).isFalse();
        assertThat(lake.count(
                        "SELECT count(*) FROM system.metadata.table_comments WHERE catalog_name = '%s' AND comment = 'about it'"
                                .formatted(lake.catalog())))
                .isEqualTo(TABLES);
        lake.assertFails("TABLE t1", SLUICE_INVALID_LOG, "path");
    }
}
