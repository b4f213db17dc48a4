package dev.sluice.producttests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.sluice.server.Loopback;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

/** The zip has the classes for the Glue, Azure and GCS clients, which shows without any emulator: a stub stands in. */
@ExtendWith(Lake.Shared.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestOtherServices {
    private HttpServer stub;
    private Sql sql;

    @BeforeAll
    void start(Lake lake) throws IOException {
        String location = lake.newLocation(Lake.DISK);
        sql = new Sql(lake.server());
        sql.update("CREATE TABLE %s.t WITH (location = '%s') AS TABLE tpch.tiny.region"
                .formatted(sql.newSchema(Lake.DISK), location));

        stub = HttpServer.create(new InetSocketAddress(Loopback.HOST, 0), 0);
        stub.createContext("/", exchange -> answerAsGlue(exchange, location));
        stub.start();
        String address = Loopback.HOST + ":" + stub.getAddress().getPort();

        Map<String, String> glue = new HashMap<>(Map.of("fs.local.enabled", "true", "local.location", "/"));
        glue.put("hive.metastore", "glue");
        glue.put("hive.metastore.glue.endpoint-url", "http://" + address);
        glue.put("hive.metastore.glue.region", "us-east-1");
        glue.put("hive.metastore.glue.aws-access-key", "sluice");
        glue.put("hive.metastore.glue.aws-secret-key", "sluice-secret");

        // The Azure and GCS modules are only loaded: no table is there, so neither sends a request.
        Map<String, String> thrift = new HashMap<>(Map.of("hive.metastore.uri", "thrift://" + address));
        thrift.put("hive.metastore.thrift.client.max-retries", "0");
        thrift.put("hive.metastore.thrift.client.read-timeout", "1s");
        thrift.put("fs.azure.enabled", "true");
        thrift.put("azure.auth-type", "ACCESS_KEY");
        thrift.put("azure.access-key", "c2x1aWNl");
        thrift.put("azure.endpoint", "localhost");
        thrift.put("fs.gcs.enabled", "true");
        thrift.put("gcs.auth-type", "ACCESS_TOKEN");
        thrift.put("gcs.project-id", "sluice");
        thrift.put("gcs.endpoint", "http://" + address);

        sql.createCatalog("glue", glue);
        sql.createCatalog("thrift", thrift);
    }

    @AfterAll
    void stop() {
        if (sql != null) {
            sql.inOneSession("DROP CATALOG IF EXISTS glue", "DROP CATALOG IF EXISTS thrift");
        }
        if (stub != null) {
            stub.stop(0);
        }
    }

    @Test
    void readsSparkEntryInGlue() {
        sql.assertSameRows("TABLE glue.shop.region", "TABLE tpch.tiny.region");
    }

    @Test
    void namesTheThriftMetastoreThatDoesNotAnswer() {
        assertThatThrownBy(() -> sql.rows("TABLE thrift.shop.region"))
                .hasMessageContaining(Loopback.HOST + ":" + stub.getAddress().getPort());
    }

    private static void answerAsGlue(HttpExchange exchange, String location) throws IOException {
        try (exchange) {
            String request = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            boolean known =
                    "AWSGlue.GetTable".equals(exchange.getRequestHeaders().getFirst("X-Amz-Target"))
                            && request.contains("\"region\"");
            String table = """
                    {"Table": {"Name": "region", "DatabaseName": "shop", "TableType": "EXTERNAL_TABLE",
                        "Parameters": {"spark.sql.sources.provider": "delta"},
                        "StorageDescriptor": {"Location": "file:/region-__PLACEHOLDER__", "NumberOfBuckets": -1,
                            "SerdeInfo": {"Parameters": {"path": "%s"}}}}}""".formatted(location.replace("file://", "file:"));
            byte[] body = (known ? table : "{\"__type\": \"EntityNotFoundException\"}").getBytes(UTF_8);
            exchange.sendResponseHeaders(known ? 200 : 400, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
