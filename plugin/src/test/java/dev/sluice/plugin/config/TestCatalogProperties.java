package dev.sluice.plugin.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import com.google.common.io.Resources;
import dev.sluice.plugin.metastore.GlueServer;
import dev.sluice.plugin.metastore.ThriftServer;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.unity.UnityStub;
import io.airlift.configuration.ConfigurationLoader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Catalog files made for the built-in connector. Every client is pointed at a server of this test's. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestCatalogProperties {
    private GlueServer glue;
    private ThriftServer hive;
    private Path root;

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
        root = folder;
        glue = new GlueServer();
        hive = new ThriftServer();
        Files.writeString(root.resolve("empty"), "");
        Files.writeString(root.resolve("gcs.json"), gcsKey());
        KeyStore keys = KeyStore.getInstance("PKCS12");
        keys.load(null, null);
        try (OutputStream output = Files.newOutputStream(root.resolve("keys.p12"))) {
            keys.store(output, "sluice-secret".toCharArray());
        }
    }

    @AfterAll
    void stop() {
        glue.close();
        hive.close();
    }

    @Test
    void honoursTheConnectorsPropertiesAndWarnsOnceOfTheRest() throws IOException {
        List<String> warnings = new CopyOnWriteArrayList<>();
        Logger log = Logger.getLogger("dev.sluice.plugin.UnusedProperties");
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord entry) {
                warnings.add(entry.getMessage());
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        log.addHandler(handler);
        Lake lake;
        try {
            lake = Lake.ofCatalog(root, load("connector", "no-effect", "file-metastore", "s3"));
        } finally {
            log.removeHandler(handler);
        }
        assertThat(warnings)
                .filteredOn(warning -> warning.contains(lake.catalog() + " "))
                .singleElement()
                .asString()
                .endsWith("no effect in Sluice: "
                        + String.join(", ", new TreeSet<>(load("no-effect").keySet())));

        Map<String, String> defaults = load("session");
        assertThat(sessionDefaults(lake)).containsAllEntriesOf(defaults);

        Lake overriding = lake;
        for (Map.Entry<String, String> property :
                load("session", "session-only").entrySet()) {
            overriding = overriding.with(property.getKey(), property.getValue());
        }
        overriding.run("CREATE SCHEMA s");
        overriding.run("CREATE TABLE t AS SELECT 1 AS x");
        overriding.assertRows("TABLE t", "VALUES 1");
        assertThat(lake.folder("t")).hasFileName("t");
        lake.assertRows(
                "SELECT value FROM \"t$properties\" WHERE key = 'delta.enableDeletionVectors'", "VALUES 'true'");
    }

    @Test
    void acceptsEveryPropertyOfTheMetastoreClientsAndEveryOldName() throws IOException {
        assertThat(sessionDefaults(Lake.ofCatalog(root, load("glue", "s3", "s3-role"))))
                .isNotEmpty();
        assertThat(sessionDefaults(Lake.ofCatalog(root, load("thrift")))).isNotEmpty();
        assertThat(sessionDefaults(Lake.ofCatalog(root, load("old-names"))))
                .containsEntry("parquet_writer_row_group_size", "33MB");
    }

    /** The clients are only started, which takes no request. */
    @Test
    void acceptsThePropertiesOfKerberosTlsAzureAndGcs() throws IOException {
        assertThat(sessionDefaults(
                        Lake.ofCatalog(root, load("kerberos", "keytab", "azure", "azure-key", "gcs", "gcs-key"))))
                .isNotEmpty();
        assertThat(sessionDefaults(Lake.ofCatalog(
                        root,
                        load("tls", "kerberos", "credential-cache", "azure", "azure-oauth", "gcs", "gcs-key-file"))))
                .isNotEmpty();
    }

    @Test
    void refusesByNameWhatCannotBeIgnored() {
        for (String property : List.of("fs.alluxio.enabled", "s3.use-web-identity-token-credentials-provider")) {
            assertThatThrownBy(() -> Lake.create(Map.of(property, "TRUE ")))
                    .hasMessageContaining("sets " + property + ", which is not supported");
        }
        assertThatThrownBy(() -> Lake.create(Map.of("delta.securty", "READ_ONLY")))
                .hasMessageContaining("'delta.securty' was not used");
        assertThatThrownBy(() -> Lake.create(Map.of("delta.compression-codec", "LZ4")))
                .hasMessageContaining("delta.compression-codec");
    }

    @Test
    void theExamplesWork() throws Exception {
        Path examples = Stream.iterate(
                        Path.of(Resources.getResource(getClass(), "built-in-properties.txt")
                                .toURI()),
                        Objects::nonNull,
                        Path::getParent)
                .map(folder -> folder.resolve("etc/examples"))
                .filter(Files::isDirectory)
                .findFirst()
                .orElseThrow();
        assertThat(examples.toFile().list())
                .containsExactlyInAnyOrder(
                        "local.properties", "s3-thrift.properties", "s3-glue.properties", "unity.properties");
        Map<String, String> s3 = Map.of(
                "s3.endpoint",
                "http://" + glue.address(),
                "s3.aws-access-key",
                "sluice",
                "s3.aws-secret-key",
                "sluice-secret",
                "fs.local.enabled",
                "true",
                "local.location",
                "/");
        runExample(
                examples.resolve("local.properties"),
                Map.of("hive.metastore.catalog.dir", "file://" + root.resolve("example")),
                Map.of());
        runExample(examples.resolve("s3-thrift.properties"), Map.of("hive.metastore.uri", hive.uri()), s3);
        runExample(examples.resolve("s3-glue.properties"), glue.clientProperties(), s3);
        try (UnityStub unity = new UnityStub()) {
            unity.call("DELETE schemas/main.s", "");
            unity.requireToken("token");
            runExample(
                    examples.resolve("unity.properties"),
                    Map.of("unity.uri", unity.uri(), "unity.token", "token"),
                    Map.of("fs.local.enabled", "true", "local.location", "/"));
        }
    }

    /** The S3 client is only started: the table is on the local disk. */
    private void runExample(Path file, Map<String, String> metastore, Map<String, String> store) throws IOException {
        Map<String, String> properties = new HashMap<>(ConfigurationLoader.loadPropertiesFrom(file.toString()));
        assertThat(properties.remove("connector.name")).isEqualTo("sluice");
        properties.putAll(metastore);
        properties.putAll(store);
        Lake lake = Lake.ofCatalog(root, properties);
        lake.run("CREATE SCHEMA s WITH (location = 'file://%s')".formatted(root.resolve(lake.catalog())));
        lake.run("CREATE TABLE t AS SELECT 1 AS x");
        lake.assertRows("TABLE t", "VALUES 1");
    }

    private static Map<String, String> sessionDefaults(Lake lake) {
        return lake.run("SHOW SESSION LIKE '%s.%%'".formatted(lake.catalog())).getMaterializedRows().stream()
                .collect(Collectors.toMap(
                        row -> ((String) row.getField(0))
                                .substring(lake.catalog().length() + 1),
                        row -> (String) row.getField(2)));
    }

    private String gcsKey() {
        return "{'type': 'authorized_user', 'client_id': 'sluice', 'client_secret': 'sluice-secret', 'refresh_token': 'sluice', 'token_uri': 'http://%s'}"
                .formatted(glue.address())
                .replace('\'', '"');
    }

    /** Later groups win. */
    private Map<String, String> load(String... groups) throws IOException {
        String text = Resources.toString(Resources.getResource(getClass(), "built-in-properties.txt"), UTF_8)
                .replace("{root}", root.toString())
                .replace("{http}", glue.address())
                .replace("{gcs-key}", gcsKey())
                .replace("{thrift}", hive.uri());
        Properties properties = new Properties();
        for (String group : groups) {
            String section = text.substring(text.indexOf('\n', text.indexOf("[" + group + "]")));
            properties.load(new StringReader(section.substring(0, section.indexOf("\n\n"))));
        }
        return Maps.fromProperties(properties);
    }
}
