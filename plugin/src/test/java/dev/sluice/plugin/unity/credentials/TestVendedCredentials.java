package dev.sluice.plugin.unity.credentials;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.azure.core.http.HttpRequest;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Throwables;
import com.sun.net.httpserver.HttpServer;
import dev.sluice.metastore.Registration;
import dev.sluice.plugin.unity.UnityStub;
import dev.sluice.plugin.unity.UnityStub.Grant;
import dev.sluice.plugin.unity.api.CredentialsApi;
import dev.sluice.plugin.unity.api.Requests;
import dev.sluice.plugin.unity.api.UnityConfig;
import io.airlift.http.client.HttpClient;
import io.airlift.http.client.jetty.JettyHttpClient;
import io.opentelemetry.api.OpenTelemetry;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.memory.MemoryFileSystem;
import io.trino.filesystem.s3.S3FileSystemStats;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** Trino's real clients against a store that only notes what each request was allowed to do. */
final class TestVendedCredentials {
    private static final Pattern SECRET = Pattern.compile("secret-grant-[0-9a-f-]+");
    private static final String TABLE = "s3://lake/t";

    @AutoClose
    private static final HttpClient HTTP = new JettyHttpClient();

    @AutoClose
    private final UnityStub unity = new UnityStub();

    private final List<Optional<Grant>> used = new CopyOnWriteArrayList<>();
    private final HttpServer store = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final String endpoint = "http://127.0.0.1:" + store.getAddress().getPort();

    @AutoClose
    private final Clouds clouds = new Clouds(
            Map.of(
                    "s3.endpoint", endpoint,
                    "s3.region", "us-east-1",
                    "s3.path-style-access", "true",
                    "s3.streaming.part-size", "5MB",
                    "s3.aws-access-key", "unused",
                    "s3.aws-secret-key", "unused",
                    "gcs.endpoint", endpoint,
                    "azure.endpoint", "azure.test"),
            OpenTelemetry.noop(),
            new S3FileSystemStats());

    private final UnityConfig config =
            new UnityConfig().setUri(URI.create(unity.uri())).setCatalog("main").setMaxRetries(0);
    private final VendedCredentials credentials = new VendedCredentials(
            config,
            new CredentialsApi(new Requests(config, HTTP, unity.clock(), unity::advance), config),
            clouds,
            unity.clock());

    TestVendedCredentials() throws IOException {
        store.createContext("/", exchange -> {
            try (exchange) {
                exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
                note(exchange.getRequestHeaders().values().toString());
                if (exchange.getRequestURI().getPath().contains("absent")) {
                    exchange.sendResponseHeaders(404, -1);
                    return;
                }
                byte[] body = (exchange.getRequestMethod().equals("POST")
                                ? "<Result><UploadId>1</UploadId></Result>"
                                : "")
                        .getBytes(UTF_8);
                exchange.sendResponseHeaders(200, body.length == 0 ? -1 : body.length);
                exchange.getResponseBody().write(body);
            }
        });
        store.start();
    }

    @AfterEach
    void stopStore() {
        store.stop(0);
    }

    private void note(String request) {
        used.add(SECRET.matcher(request).results().findFirst().flatMap(secret -> unity.grant(secret.group())));
    }

    private Registration register(String location) {
        JsonNode table = unity.call(
                "POST tables",
                "{'schema_name': 's', 'name': 't', 'data_source_format': 'DELTA', 'storage_location': '%s'}"
                        .formatted(location));
        return new Registration(table.path("table_id").asText(), "s", "t", false);
    }

    private TrinoFileSystem open(String location) {
        return credentials.fileSystem(
                location, Optional.of(register(location)), unity.clock().instant(), new MemoryFileSystem());
    }

    /** What each request so far was allowed, all of which had credentials that worked. */
    private List<String> scopes() {
        return used.stream()
                .map(Optional::orElseThrow)
                .map(grant -> (grant.writes() ? "write " : "read ") + grant.folder())
                .toList();
    }

    private static void read(TrinoFileSystem files, String folder) throws IOException {
        assertThat(files.newInputFile(Location.of(folder + "/absent")).exists()).isFalse();
    }

    @Test
    void eachRequestHasNoMoreRightsThanItNeeds() throws IOException {
        TrinoFileSystem files = open(TABLE);
        String managed = unity.call("POST delta/v1/catalogs/main/schemas/s/staging-tables", "{'name': 'm'}")
                .path("table-id")
                .asText();
        files.newInputFile(Location.of(TABLE + "/unread"));
        assertThat(unity.drainCalls()).isEmpty();

        read(files, TABLE);
        read(files, TABLE + "/p=1");
        files.newOutputFile(Location.of(TABLE + "/new")).createOrOverwrite(new byte[0]);
        // As a shallow clone reads its source.
        read(files, TABLE + "2/p=1/q=2");
        read(files, TABLE + "2/p=3");
        read(files, "s3://lake/tables/%s/Ab".formatted(managed));
        assertThat(scopes().subList(0, 5))
                .containsExactly(
                        "read " + TABLE,
                        "read " + TABLE,
                        "write " + TABLE,
                        "read " + TABLE + "2",
                        "read " + TABLE + "2");
        assertThat(scopes().getLast()).startsWith("read ").endsWith("/tables/" + managed);
        assertThat(unity.drainCalls()).hasSize(4);
    }

    @Test
    void anUploadOutlastsItsCredentialsAndItsTablesName() throws IOException {
        try (OutputStream upload =
                open(TABLE).newOutputFile(Location.of(TABLE + "/large")).create()) {
            unity.advance(Duration.ofMinutes(11));
            unity.call("POST delta/v1/catalogs/main/schemas/s/tables/t/rename", "{'new-name': 'u'}");
            register("s3://lake/newcomer");
            upload.write(new byte[6 << 20]);
        }
        assertThat(scopes()).hasSize(4).containsOnly("write " + TABLE);
    }

    @Test
    void anOutageIsBridgedAndARefusalIsNot() throws IOException {
        TrinoFileSystem files = open(TABLE);
        read(files, TABLE);
        unity.failAlways(".*credentials", 503);
        unity.advance(Duration.ofMinutes(6));
        read(files, TABLE);
        assertThat(scopes()).hasSize(2);

        unity.heal();
        unity.failAlways(".*credentials", 403);
        unity.advance(Duration.ofMinutes(3));
        assertTrinoExceptionThrownBy(() -> read(files, TABLE)).hasErrorCode(PERMISSION_DENIED);
        assertTrinoExceptionThrownBy(() -> files.newInputFile(Location.of("s3://lake/source/cached"), 1))
                .hasErrorCode(PERMISSION_DENIED);
        assertThat(scopes()).hasSize(2);
    }

    @Test
    void aNewStatementProvesItsRightAgainAfterTenSecondsAndARunningOneDoesNot() throws IOException {
        Registration table = register(TABLE);
        TrinoFileSystem running =
                credentials.fileSystem(TABLE, Optional.of(table), unity.clock().instant(), new MemoryFileSystem());
        read(running, TABLE);
        unity.failAlways(".*credentials", 403);
        unity.drainCalls();

        unity.advance(Duration.ofSeconds(10));
        credentials.checkCanRead(TABLE, table, unity.clock().instant());
        // As from a coordinator whose clock is ahead.
        credentials.checkCanRead(TABLE, table, unity.clock().instant().plusSeconds(60));
        unity.advance(Duration.ofSeconds(1));
        read(running, TABLE);
        assertThat(unity.drainCalls()).isEmpty();

        assertTrinoExceptionThrownBy(() ->
                        credentials.checkCanRead(TABLE, table, unity.clock().instant()))
                .hasErrorCode(PERMISSION_DENIED);
    }

    @Test
    void theRightToCreateTablesIsEnoughForANewOne() throws IOException {
        unity.fail("POST temporary-path-credentials", UnityStub.Fault.of(403), 1);
        read(
                credentials.fileSystem(
                        "s3a://lake/a b", Optional.empty(), unity.clock().instant(), new MemoryFileSystem()),
                "s3a://lake/a b");
        assertThat(scopes()).containsExactly("write s3://lake/a%20b");
    }

    @Test
    void aFileOnGcsOutlastsItsToken() throws IOException {
        TrinoInputFile file = open("gs://lake/t").newInputFile(Location.of("gs://lake/t/absent"));
        assertThat(file.exists()).isFalse();
        unity.advance(Duration.ofMinutes(11));
        assertThat(file.exists()).isFalse();
        assertThat(scopes()).containsExactly("read gs://lake/t", "read gs://lake/t");
    }

    /** The client speaks only HTTPS to Azure's own names, so its network is replaced. */
    @Test
    void aFileOnAzureOutlastsItsSignatureWhichNoErrorShows() {
        com.azure.core.http.HttpClient network = (HttpRequest request) -> {
            note(request.getUrl().toString());
            return Mono.error(new IllegalStateException("No network"));
        };
        PrivateFields.change(clouds.azure().factory(), "httpClient", _ -> network);
        String table = "abfss://lake@account.dfs.azure.test/t";
        TrinoInputFile file = open(table).newInputFile(Location.of(table + "/file"));
        for (int round = 0; round < 2; round++) {
            assertThat(Throwables.getStackTraceAsString(catchThrowable(file::length)))
                    .contains("No network")
                    .doesNotContain("secret-grant");
            unity.advance(Duration.ofMinutes(11));
        }
        assertThat(scopes()).containsExactly("read " + table, "read " + table);
    }
}
