package dev.sluice.plugin.testing;

import com.google.common.collect.ImmutableMap;
import dev.sluice.plugin.SluicePlugin;
import io.trino.plugin.tpch.TpchPlugin;
import io.trino.testing.DistributedQueryRunner;
import io.trino.testing.QueryRunner;
import io.trino.testing.TestingSession;
import io.trino.tpch.TpchTable;
import java.nio.file.Path;
import java.util.Map;

/** A coordinator and a worker in this process, with the schema {@code lake.tpch}. */
public final class Cluster {
    private Cluster() {}

    public static DistributedQueryRunner.Builder<?> builder() {
        return DistributedQueryRunner.builder(TestingSession.testSessionBuilder()
                        .setCatalog("lake")
                        .setSchema("tpch")
                        .build())
                .setWorkerCount(1);
    }

    /** With the exchange that retries of tasks need. */
    public static DistributedQueryRunner.Builder<?> spoolingBuilder() {
        return builder()
                .withExchange(
                        "filesystem",
                        Map.of(
                                "exchange.base-directories",
                                Path.of("target", "exchange").toAbsolutePath().toString()));
    }

    public static QueryRunner start(
            DistributedQueryRunner.Builder<?> builder, Map<String, String> catalog, Iterable<TpchTable<?>> tables)
            throws Exception {
        DistributedQueryRunner trino = builder.build();
        trino.installPlugin(new TpchPlugin());
        trino.createCatalog("tpch", "tpch");
        trino.installPlugin(new SluicePlugin());
        trino.createCatalog(
                "lake",
                "sluice",
                ImmutableMap.<String, String>builder()
                        .put("hive.metastore", "file")
                        .put(
                                "hive.metastore.catalog.dir",
                                "file://"
                                        + trino.getCoordinator()
                                                .getBaseDataDir()
                                                .resolve("lake"))
                        .put("fs.local.enabled", "true")
                        .put("local.location", "/")
                        .put("delta.default-column-mapping-mode", "NAME")
                        .putAll(catalog)
                        .buildOrThrow());
        trino.execute("CREATE SCHEMA tpch");
        tables.forEach(table -> trino.execute(
                "CREATE TABLE %s AS TABLE tpch.tiny.%s".formatted(table.getTableName(), table.getTableName())));
        return trino;
    }
}
