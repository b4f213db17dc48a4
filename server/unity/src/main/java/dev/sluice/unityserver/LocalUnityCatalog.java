package dev.sluice.unityserver;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.linecorp.armeria.common.SessionProtocol;
import com.linecorp.armeria.server.Server;
import com.linecorp.armeria.server.ServerPort;
import io.unitycatalog.server.UnityCatalogServer;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/**
 * A server without authorization, on loopback, which keeps its names in memory and has the one catalog {@code main}.
 * Arguments: the port, and for managed tables on S3 the endpoint, the bucket and the two keys. Without those, managed
 * tables lie in the working directory. The file {@code ready} appears there once the catalog exists.
 */
public final class LocalUnityCatalog {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
    private static final String REGION = "us-east-1";

    private final int port;

    private LocalUnityCatalog(int port) {
        this.port = port;
    }

    public static void main(String[] arguments) {
        // The server's threads would keep a JVM alive whose start has failed.
        Thread.currentThread().setUncaughtExceptionHandler((_, failure) -> {
            failure.printStackTrace(System.err);
            Runtime.getRuntime().halt(1);
        });
        try {
            LocalUnityCatalog catalog = new LocalUnityCatalog(Integer.parseInt(arguments[0]));
            Server server = catalog.start();
            if (arguments.length > 1) {
                catalog.createOnS3(arguments[1], "s3://" + arguments[2], arguments[3], arguments[4]);
            } else {
                catalog.create("catalogs", Map.of("name", "main"));
            }
            Files.createFile(Path.of("ready"));
            server.blockUntilShutdown();
        } catch (IOException | InterruptedException | ReflectiveOperationException e) {
            throw new IllegalStateException("Unity Catalog did not start", e);
        }
    }

    private Server start() throws IOException, ReflectiveOperationException {
        configure();
        UnityCatalogServer unity = UnityCatalogServer.builder().port(port).build();
        Server server = (Server) open(unity, "server").get(unity);
        // It would listen on every interface, and has no setting for the address.
        Object settings = open(server.config(), "delegate").get(server.config());
        open(settings, "ports")
                .set(settings, List.of(new ServerPort(new InetSocketAddress(LOOPBACK, port), SessionProtocol.HTTP)));
        if (!server.config().ports().stream()
                .allMatch(listener -> listener.localAddress().getAddress().isLoopbackAddress())) {
            throw new IllegalStateException("This version of the server cannot be kept to loopback");
        }
        unity.start();
        return server;
    }

    private static void configure() throws IOException {
        // With these, no cloud library looks for credentials or name servers of its own.
        Map.of(
                        "aws.region", REGION,
                        "aws.accessKeyId", "unused",
                        "aws.secretAccessKey", "unused",
                        "aws.disableEc2Metadata", "true",
                        "com.linecorp.armeria.useJdkDnsResolver", "true")
                .forEach(System::setProperty);
        byte[] key = new byte[32];
        new SecureRandom().nextBytes(key);
        Path managed = Files.createDirectories(Path.of("managed").toAbsolutePath());
        write(
                "server",
                Map.of(
                        "server.authorization",
                        "disable",
                        "server.credential-encryption-key",
                        Base64.getEncoder().encodeToString(key),
                        "server.s3-compatible-storage.static-key-vending",
                        "static-key",
                        "storage-root.tables",
                        managed.toUri().toString(),
                        "aws.region",
                        REGION));
        write(
                "hibernate",
                Map.of(
                        "hibernate.connection.driver_class", "org.h2.Driver",
                        "hibernate.connection.url", "jdbc:h2:mem:names;DB_CLOSE_DELAY=-1"));
        write(
                "server.log4j2",
                Map.of(
                        "rootLogger.level", "warn",
                        "rootLogger.appenderRef.output.ref", "output",
                        "appender.output.name", "output",
                        "appender.output.type", "Console"));
    }

    private static void write(String name, Map<String, String> values) throws IOException {
        Properties properties = new Properties();
        properties.putAll(values);
        Path folder = Files.createDirectories(Path.of("etc/conf"));
        try (OutputStream file = Files.newOutputStream(folder.resolve(name + ".properties"))) {
            properties.store(file, null);
        }
    }

    private void createOnS3(String endpoint, String bucket, String accessKey, String secretKey)
            throws IOException, InterruptedException {
        Map<String, String> keys = Map.of("access_key_id", accessKey, "secret_access_key", secretKey);
        create("credentials", Map.of("name", "keys", "purpose", "STORAGE", "s3_compatible_access_key", keys));
        create(
                "external-locations",
                Map.of(
                        "name",
                        "bucket",
                        "url",
                        bucket,
                        "credential_name",
                        "keys",
                        "endpoint",
                        endpoint,
                        "path_style_access",
                        true));
        create("catalogs", Map.of("name", "main", "storage_root", bucket + "/unity"));
    }

    private void create(String kind, Map<String, ?> definition) throws IOException, InterruptedException {
        URI uri = URI.create("http://%s:%s/api/2.1/unity-catalog/%s".formatted(LOOPBACK.getHostAddress(), port, kind));
        try (HttpClient client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build()) {
            HttpResponse<String> answer = client.send(
                    HttpRequest.newBuilder(uri)
                            .header("Content-Type", "application/json")
                            .POST(HttpRequest.BodyPublishers.ofByteArray(
                                    new ObjectMapper().writeValueAsBytes(definition)))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            if (answer.statusCode() >= 300) {
                throw new IOException("%s refused with %s: %s".formatted(uri, answer.statusCode(), answer.body()));
            }
        }
    }

    private static Field open(Object object, String fieldName) throws NoSuchFieldException {
        Field field = object.getClass().getDeclaredField(fieldName);
        field.setAccessible(true);
        return field;
    }
}
