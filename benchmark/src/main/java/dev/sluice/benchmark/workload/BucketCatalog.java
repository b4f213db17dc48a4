package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engine;
import dev.sluice.benchmark.measure.Folders;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Query;
import dev.sluice.server.S3Server;
import dev.sluice.server.UnityServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** One engine's catalog over an S3 bucket, with session properties for all its clients. */
final class BucketCatalog implements AutoCloseable {
    private static final String CATALOG = "bucket";
    private static final String UNITY = "unity";

    private final S3Server s3;
    private final Engine engine;
    private final String catalog;
    private final String name;
    private final List<String> settings;
    private final Client client;
    private int tables;

    private BucketCatalog(S3Server s3, Engine engine, String catalog, String name, List<String> settings)
            throws SQLException {
        this.catalog = catalog;
        this.s3 = s3;
        this.engine = engine;
        this.name = name;
        this.settings = settings;
        this.client = connect();
    }

    /** A store that answers without delay, and has nothing from earlier runs. */
    static S3Server emptyStore(Options options) throws IOException {
        Path home = options.directory().resolve("writes");
        Folders.delete(home);
        return S3Server.start(home);
    }

    /**
     * With a metastore on the local disk.
     *
     * @param name starts the names of its tables
     */
    static BucketCatalog create(S3Server s3, Engine engine, String name) throws SQLException {
        engine.createCatalog(CATALOG, s3.catalogProperties(), Map.of());
        return new BucketCatalog(s3, engine, CATALOG, name, List.of());
    }

    /** With the server's credentials, and with tables that it manages. */
    static BucketCatalog inUnity(S3Server s3, Engine engine, UnityServer unity) throws SQLException {
        engine.createCatalog(UNITY, unity.catalogProperties(), Map.of());
        return new BucketCatalog(s3, engine, UNITY, UNITY, List.of());
    }

    /** The same catalog with a session property, given as {@code name = value}. */
    BucketCatalog tuned(String setting) throws SQLException {
        return new BucketCatalog(s3, engine, catalog, "tuned_" + name, List.of(setting));
    }

    String name() {
        return name;
    }

    Client client() {
        return client;
    }

    /** A further client, which the caller closes. */
    Client connect() throws SQLException {
        Client opened = engine.connect(catalog);
        for (String setting : settings) {
            opened.execute("SET SESSION %s.%s".formatted(catalog, setting));
        }
        return opened;
    }

    String newName() {
        return name + "_" + ++tables;
    }

    /** The clause that puts a new table in the bucket. */
    String withLocation(String table) {
        return catalog.equals(UNITY) ? "" : "WITH (location = '%s')".formatted(s3.location(table));
    }

    /** Registers a fresh copy of a table whose key is {@code id}, has the engine load its log, and returns its name. */
    String copy(Path source) throws IOException, SQLException {
        String table = newName();
        Folders.link(source, folder(table));
        client.execute("CALL system.register_table('benchmark', '%s', '%s')".formatted(table, s3.location(table)));
        client.query(new Query("SELECT 1 FROM %s WHERE id < 0".formatted(table), 0));
        return table;
    }

    void drop(String table) throws IOException, SQLException {
        client.execute("DROP TABLE " + table);
        Folders.delete(folder(table));
    }

    Path folder(String table) {
        return s3.bucketDirectory().resolve(table);
    }

    @Override
    public void close() throws SQLException {
        client.close();
    }
}
