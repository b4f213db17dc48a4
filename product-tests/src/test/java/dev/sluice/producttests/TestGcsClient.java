package dev.sluice.producttests;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.sluice.server.Loopback;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The zip leaves out the GCS client's gRPC libraries. A stub of the JSON API shows that the client reads without them. */
@ExtendWith(Lake.Shared.class)
final class TestGcsClient {
    private static final Pattern OBJECT = Pattern.compile(".*/b/bucket/o/(.+)");
    private static final Pattern RANGE = Pattern.compile("bytes=(\\d+)-(\\d*)");

    @Test
    void readsATable(Lake lake, @TempDir Path metastore) throws IOException, GeneralSecurityException {
        Sql sql = new Sql(lake.server());
        String location = lake.newLocation(Lake.DISK);
        sql.update("CREATE TABLE %s.t WITH (location = '%s') AS TABLE tpch.tiny.region"
                .formatted(sql.newSchema(Lake.DISK), location));
        Path table = lake.folder(location);
        HttpServer stub = HttpServer.create(new InetSocketAddress(Loopback.HOST, 0), 0);
        stub.createContext("/", exchange -> answer(exchange, table.getParent()));
        stub.start();
        try {
            String endpoint = Loopback.uri(stub.getAddress().getPort()).toString();
            Map<String, String> catalog = new HashMap<>(Map.of("fs.local.enabled", "true", "local.location", "/"));
            catalog.put("hive.metastore", "file");
            catalog.put("hive.metastore.catalog.dir", "file://" + metastore);
            catalog.put("delta.register-table-procedure.enabled", "true");
            catalog.put("fs.gcs.enabled", "true");
            catalog.put("gcs.project-id", "sluice");
            catalog.put("gcs.endpoint", endpoint);
            catalog.put("gcs.json-key", dummyKey(endpoint));
            sql.createCatalog("gcs", catalog);
            sql.update("CREATE SCHEMA gcs.shop");
            sql.update("CALL gcs.system.register_table('shop', 'region', 'gs://bucket/%s')"
                    .formatted(table.getFileName()));

            sql.assertSameRows("TABLE gcs.shop.region", "TABLE tpch.tiny.region");
        } finally {
            sql.update("DROP CATALOG IF EXISTS gcs");
            stub.stop(0);
        }
    }

    private static String dummyKey(String endpoint) throws GeneralSecurityException {
        byte[] key = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        return """
                {"type": "service_account", "client_id": "1", "client_email": "sluice@example.com", "private_key_id": "1", \
                "private_key": "-----BEGIN PRIVATE KEY-----\\n%s\\n-----END PRIVATE KEY-----", "token_uri": "%s/token"}\
                """.formatted(Base64.getEncoder().encodeToString(key), endpoint);
    }

    private static void answer(HttpExchange exchange, Path bucket) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            Matcher object = OBJECT.matcher(path);
            if (path.equals("/token")) {
                send(exchange, 200, "{\"access_token\": \"dummy\", \"expires_in\": 3600}");
            } else if (!object.matches()) {
                send(exchange, 200, list(bucket, exchange.getRequestURI().getRawQuery()));
            } else if (!Files.isRegularFile(bucket.resolve(object.group(1)))) {
                send(exchange, 404, "{\"error\": {\"code\": 404, \"message\": \"Not Found\"}}");
            } else if (path.startsWith("/download/")) {
                download(exchange, Files.readAllBytes(bucket.resolve(object.group(1))));
            } else {
                send(exchange, 200, describe(bucket, object.group(1)));
            }
        }
    }

    private static String list(Path bucket, String query) throws IOException {
        Map<String, String> options =
                Splitter.on('&').withKeyValueSeparator('=').split(query);
        String prefix = URLDecoder.decode(options.getOrDefault("prefix", ""), UTF_8);
        String start = URLDecoder.decode(options.getOrDefault("startOffset", ""), UTF_8);
        List<String> items = new ArrayList<>();
        try (Stream<Path> files = Files.walk(bucket.resolve(prefix.substring(0, prefix.indexOf('/'))))) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                String name = bucket.relativize(file).toString();
                if (name.startsWith(prefix) && name.compareTo(start) >= 0) {
                    items.add(describe(bucket, name));
                }
            }
        }
        return "{\"items\": %s}".formatted(items);
    }

    private static String describe(Path bucket, String name) throws IOException {
        return """
                {"bucket": "bucket", "name": "%s", "size": "%d", "generation": "1", "updated": "2025-01-01T00:00:00.000Z"}\
                """.formatted(name, Files.size(bucket.resolve(name)));
    }

    private static void download(HttpExchange exchange, byte[] content) throws IOException {
        Matcher range =
                RANGE.matcher(String.valueOf(exchange.getRequestHeaders().getFirst("Range")));
        boolean partial = range.matches();
        int from = partial ? Integer.parseInt(range.group(1)) : 0;
        int to = partial && !range.group(2).isEmpty()
                ? (int) Math.min(content.length - 1, Long.parseLong(range.group(2))) + 1
                : content.length;
        exchange.getResponseHeaders().set("x-goog-generation", "1");
        exchange.sendResponseHeaders(partial ? 206 : 200, to - from);
        exchange.getResponseBody().write(Arrays.copyOfRange(content, from, to));
    }

    private static void send(HttpExchange exchange, int status, String json) throws IOException {
        byte[] body = json.getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }
}
