package dev.sluice.producttests;

import dev.sluice.producttests.services.FolderStore;
import dev.sluice.server.BuildOutput;
import dev.sluice.server.S3Server;
import dev.sluice.server.TrinoProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * The storage and servers that all test classes share: a single-node server and a two-node cluster, each started on
 * first use, over the same tables. A test may add catalogs with {@code CREATE CATALOG}. Logs and data stay in {@code target/lake} until the next run.
 */
final class Lake implements AutoCloseable {
    static final String DISK = "disk";
    static final String S3 = "s3";

    private final Path directory = BuildOutput.projectRoot().resolve("product-tests/target/lake");
    private final S3Server s3;
    private final Map<String, FolderStore> stores;
    private final Services services;
    private final List<TrinoProcess> started = new ArrayList<>();
    private TrinoProcess server;
    private TrinoProcess coordinator;

    private Lake() {
        deleteTree(directory);
        s3 = S3Server.start(directory.resolve("s3"));
        stores = Map.of(
                DISK,
                new FolderStore(
                        "file://" + directory + "/",
                        directory,
                        Map.of("fs.local.enabled", "true", "local.location", "/")),
                S3,
                new FolderStore(s3.location(""), s3.bucketDirectory(), s3.catalogProperties()));
        services = new Services(directory, s3, stores.get(S3));
    }

    synchronized TrinoProcess server() {
        if (server == null) {
            server = start(node("server"));
        }
        return server;
    }

    /** The coordinator of a cluster whose only worker is another process. */
    synchronized TrinoProcess cluster() {
        if (coordinator == null) {
            TrinoProcess node = node("coordinator")
                    .config("node-scheduler.include-coordinator", "false")
                    .launch();
            started.add(node);
            start(node("worker").workerOf(node));
            coordinator = node;
        }
        return coordinator;
    }

    Path directory() {
        return directory;
    }

    Services services() {
        return services;
    }

    /** {@link #DISK} or {@link #S3}, each with a file metastore. */
    Catalog catalog(String name) {
        String warehouse = stores.get(name).location("warehouse");
        return new Catalog(
                name,
                stores.get(name),
                Map.of("hive.metastore", "file", "hive.metastore.catalog.dir", warehouse),
                warehouse,
                true);
    }

    /** A location for an external table, outside the metastore's folder. */
    String newLocation(String catalog) {
        return catalog(catalog).newLocation();
    }

    /** The folder that holds the files under a location of either catalog. */
    Path folder(String location) {
        return storeOf(location).path(location);
    }

    /** The names of all files under a location. */
    List<String> fileNames(String location) throws IOException {
        return storeOf(location).fileNames(location);
    }

    private FolderStore storeOf(String location) {
        return stores.get(location.startsWith("s3:") ? S3 : DISK);
    }

    @Override
    public synchronized void close() throws Exception {
        started.forEach(TrinoProcess::close);
        services.close();
        s3.close();
    }

    private TrinoProcess start(TrinoProcess.Builder builder) {
        TrinoProcess process = builder.start();
        started.add(process);
        return process;
    }

    private TrinoProcess.Builder node(String name) {
        TrinoProcess.Builder node = TrinoProcess.builder(directory.resolve(name))
                .plugin(BuildOutput.pluginZip())
                .config("catalog.management", "dynamic")
                .catalog("tpch", Map.of("connector.name", "tpch"));
        for (String catalog : stores.keySet()) {
            Map<String, String> properties = new HashMap<>(catalog(catalog).properties());
            properties.put("connector.name", "sluice");
            node.catalog(catalog, properties);
        }
        services.jvmOptions().forEach(node::jvmOption);
        return node;
    }

    private static void deleteTree(Path root) {
        if (!Files.exists(root)) {
            return;
        }
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Gives the one {@link Lake} to a test class's constructor, and closes it after the last test. */
    static final class Shared implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == Lake.class;
        }

        @Override
        public Lake resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .computeIfAbsent(Lake.class, _ -> new Lake(), Lake.class);
        }
    }
}
