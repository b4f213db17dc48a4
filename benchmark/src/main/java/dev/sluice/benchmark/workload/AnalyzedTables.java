package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engine;
import dev.sluice.benchmark.measure.Folders;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.server.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Generated tables in a bucket, with the statistics of the peer's {@code ANALYZE}. Sluice reads the same file, so both
 * optimizers know the same. The analyzed tables are kept for later runs.
 */
final class AnalyzedTables {
    private final S3Server s3;
    private final Set<String> names;

    private AnalyzedTables(S3Server s3, Set<String> names) {
        this.s3 = s3;
        this.names = names;
    }

    static AnalyzedTables upload(S3Server s3, Map<String, Path> generated, Engine peer)
            throws IOException, SQLException {
        peer.createCatalog("analyzing", s3.catalogProperties(), Map.of());
        AnalyzedTables tables = new AnalyzedTables(s3, generated.keySet());
        try (Client client = peer.connect("analyzing")) {
            for (Map.Entry<String, Path> table : generated.entrySet()) {
                Path objects = s3.bucketDirectory().resolve(table.getKey());
                Path analyzed =
                        table.getValue().resolveSibling(table.getValue().getFileName() + "-analyzed-by-" + peer.name());
                if (Files.exists(analyzed)) {
                    Folders.link(analyzed, objects);
                } else {
                    Report.progress("The peer analyzes " + table.getKey());
                    Folders.link(table.getValue(), objects);
                    tables.register(client, table.getKey());
                    client.execute("ANALYZE " + table.getKey());
                    Folders.generateOnce(analyzed, directory -> Folders.link(objects, directory));
                }
            }
        }
        return tables;
    }

    /** Creates a catalog that has the tables. Its metastore is on the local disk. */
    void createCatalog(Engine engine, String catalog, Map<String, String> settings) throws SQLException {
        Map<String, String> properties = new HashMap<>(s3.catalogProperties());
        properties.putAll(settings);
        engine.createCatalog(catalog, properties, Map.of());
        try (Client client = engine.connect(catalog)) {
            for (String name : names) {
                register(client, name);
            }
        }
    }

    /** The settings of a cache that holds everything, the same for both connectors. */
    static Map<String, String> cacheIn(Path directory) throws IOException {
        return Map.of(
                "fs.cache.enabled", "true",
                "fs.cache.directories", Files.createDirectories(directory).toString(),
                "fs.cache.max-sizes", "10GB");
    }

    private void register(Client client, String name) throws SQLException {
        client.execute("CALL system.register_table('benchmark', '%s', '%s')".formatted(name, s3.location(name)));
    }
}
