package dev.sluice.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Unity Catalog's open-source server in a process of its own, on a free loopback port. It starts empty. */
public final class UnityServer implements AutoCloseable {
    /** Its one catalog. */
    public static final String CATALOG = "main";

    private final URI uri;
    private final JavaProcess process;

    private UnityServer(URI uri, JavaProcess process) {
        this.uri = uri;
        this.process = process;
    }

    /** Managed tables lie below the directory, which is emptied first. */
    public static UnityServer start(Path directory) {
        return start(directory, List.of());
    }

    /** Managed tables lie in the bucket, below {@code unity}, and the server vends the keys to all of the bucket. */
    public static UnityServer start(Path directory, S3Server s3) {
        return start(
                directory,
                List.of(s3.endpoint().toString(), S3Server.BUCKET, S3Server.ACCESS_KEY, S3Server.SECRET_KEY));
    }

    private static UnityServer start(Path directory, List<String> store) {
        Path home = directory.toAbsolutePath();
        try {
            ServerFiles.deleteTree(home);
            Files.createDirectories(home);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot lay out Unity Catalog in " + home, e);
        }
        int port = Loopback.freePort();
        List<String> arguments = new ArrayList<>(store);
        arguments.addFirst(Integer.toString(port));
        JavaProcess process = JavaProcess.start(
                home.resolve("unity.log"),
                List.of(
                        "-Xmx512m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.net.preferIPv4Stack=true",
                        "--enable-native-access=ALL-UNNAMED"),
                List.of(
                        BuildOutput.built("server/unity/target/classes"),
                        BuildOutput.built("server/unity/target/lib").resolve("*")),
                "dev.sluice.unityserver.LocalUnityCatalog",
                arguments);
        process.awaitReady("Unity Catalog", () -> Files.exists(home.resolve("ready")));
        return new UnityServer(Loopback.uri(port), process);
    }

    public URI uri() {
        return uri;
    }

    /** What a Sluice catalog needs for its names. Its store must be switched on too, but needs no keys. */
    public Map<String, String> catalogProperties() {
        return Map.of("hive.metastore", "unity", "unity.uri", uri.toString(), "unity.catalog", CATALOG);
    }

    public long pid() {
        return process.pid();
    }

    @Override
    public void close() {
        process.kill();
    }
}
