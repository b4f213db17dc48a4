package dev.sluice.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A real Trino server in a process of its own, on a free loopback port. */
public final class TrinoProcess implements AutoCloseable {
    private static final Pattern USED_HEAP = Pattern.compile("garbage-first heap.* used (\\d+)K");
    private static final Pattern THREAD_NAME = Pattern.compile("(?m)^\"(.*)\" #\\d+");

    private final Path directory;
    private final int port;
    private final Optional<TrinoProcess> coordinator;
    private final Supplier<JavaProcess> launcher;
    private JavaProcess process;

    private TrinoProcess(Path directory, int port, Optional<TrinoProcess> coordinator, Supplier<JavaProcess> launcher) {
        this.directory = directory;
        this.port = port;
        this.coordinator = coordinator;
        this.launcher = launcher;
        this.process = launcher.get();
    }

    /** The server's {@code etc}, {@code plugin} and {@code server.log} in this scratch directory are replaced. */
    public static Builder builder(Path directory) {
        return new Builder(directory.toAbsolutePath().normalize());
    }

    public URI uri() {
        return Loopback.uri(port);
    }

    public String jdbcUrl() {
        return "jdbc:trino://" + Loopback.HOST + ":" + port;
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(jdbcUrl(), "sluice", null);
    }

    /** It stays the same across restarts. */
    public String nodeId() {
        return nodeId(port);
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public Path logFile() {
        return logFile(directory);
    }

    public String logTail() {
        return process.logTail();
    }

    /** The bytes of heap in use after a full collection, as the JVM reports them from outside the server's code. */
    public long retainedHeap() throws IOException {
        // The first collection leaves what cleaners and weak caches release only afterwards.
        jcmd("GC.run");
        jcmd("GC.run");
        String heap = jcmd("GC.heap_info");
        Matcher used = USED_HEAP.matcher(heap);
        if (!used.find()) {
            throw new IOException("jcmd did not report the used heap: " + heap);
        }
        return Long.parseLong(used.group(1)) * 1024;
    }

    /** The names of the JVM's platform threads. */
    public List<String> threadNames() throws IOException {
        return THREAD_NAME
                .matcher(jcmd("Thread.print"))
                .results()
                .map(thread -> thread.group(1))
                .toList();
    }

    /** An orderly shutdown. */
    public void stop() {
        process.stop();
    }

    /** A crash. */
    public void kill() {
        process.kill();
    }

    /** Stops the server if it runs, and starts it again with the same port and configuration. */
    public void restart() {
        stop();
        process = launcher.get();
        awaitReady();
    }

    /** Likewise, with these lines of {@code config.properties} added or changed. */
    public void restartWith(Map<String, String> config) {
        stop();
        try {
            ServerFiles.changeProperties(directory.resolve("etc/config.properties"), config);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        restart();
    }

    /** Waits until the server takes queries, or for a worker until its coordinator counts it as active. */
    public void awaitReady() {
        process.awaitReady(
                "Trino",
                () -> hasStarted()
                        && coordinator.map(node -> node.seesActive(port)).orElse(true));
    }

    @Override
    public void close() {
        kill();
    }

    /** Runs a diagnostic command in the server's JVM, and returns what it prints. */
    public String jcmd(String command) throws IOException {
        Process jcmd = new ProcessBuilder(BuildOutput.jdkProgram("jcmd").toString(), Long.toString(pid()), command)
                .redirectErrorStream(true)
                .start();
        String output = new String(jcmd.getInputStream().readAllBytes(), UTF_8);
        if (jcmd.onExit().join().exitValue() != 0) {
            throw new IOException("jcmd " + command + " failed: " + output);
        }
        return output;
    }

    private boolean hasStarted() {
        return Loopback.get(uri().resolve("/v1/info"))
                .filter(info -> info.contains("\"starting\":false"))
                .isPresent();
    }

    private boolean seesActive(int workerPort) {
        awaitReady();
        try (Connection connection = connect();
                PreparedStatement statement = connection.prepareStatement(
                        "SELECT 1 FROM system.runtime.nodes WHERE node_id = ? AND state = 'active'")) {
            statement.setString(1, nodeId(workerPort));
            try (ResultSet rows = statement.executeQuery()) {
                return rows.next();
            }
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot list the nodes of " + uri(), e);
        }
    }

    private static String nodeId(int port) {
        return "node-" + port;
    }

    private static Path logFile(Path directory) {
        return directory.resolve("server.log");
    }

    public static final class Builder {
        private final Path directory;
        private final Map<String, Map<String, String>> catalogs = new HashMap<>();
        private final Map<String, String> config = new HashMap<>();
        private final List<String> jvmOptions = new ArrayList<>();
        private Optional<Path> pluginZip = Optional.empty();
        private Optional<Path> distribution = Optional.empty();
        private Optional<TrinoProcess> coordinator = Optional.empty();
        private String heap = "2g";
        private boolean fullSpeed;

        private Builder(Path directory) {
            this.directory = directory;
        }

        /** Installs a plugin, usually {@link BuildOutput#pluginZip()}, beside tpch, tpcds, memory and the exchange. */
        public Builder plugin(Path zip) {
            pluginZip = Optional.of(zip);
            return this;
        }

        /** Runs an unpacked official server archive, with its own plugins, instead of the assembled server. */
        public Builder distribution(Path home) {
            distribution = Optional.of(home.toAbsolutePath());
            return this;
        }

        public Builder catalog(String name, Map<String, String> properties) {
            catalogs.put(name, Map.copyOf(properties));
            return this;
        }

        /** A line of {@code config.properties}. */
        public Builder config(String name, String value) {
            config.put(name, value);
            return this;
        }

        /** As for {@code -Xmx}. */
        public Builder heap(String size) {
            heap = size;
            return this;
        }

        public Builder jvmOption(String option) {
            jvmOptions.add(option);
            return this;
        }

        /** Uses the optimizing compiler, as in production. Without it a server starts and warms up sooner. */
        public Builder fullSpeed() {
            fullSpeed = true;
            return this;
        }

        /** A worker needs the same plugin and catalogs as its coordinator. */
        public Builder workerOf(TrinoProcess node) {
            coordinator = Optional.of(node);
            return this;
        }

        public TrinoProcess start() {
            TrinoProcess server = launch();
            server.awaitReady();
            return server;
        }

        /** Starts without waiting, so that several servers can start at once: call {@link #awaitReady()} on each. */
        public TrinoProcess launch() {
            int port = Loopback.freePort();
            try {
                Files.createDirectories(directory);
                Files.deleteIfExists(logFile(directory));
                writeConfiguration(port);
                installPlugins();
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot lay out a server in " + directory, e);
            }
            List<String> options = allJvmOptions();
            Path libraries = distribution.map(home -> home.resolve("lib")).orElseGet(BuildOutput::engineLibraries);
            String mainClass = distribution.isPresent() ? "io.trino.server.TrinoServer" : "dev.sluice.server.TrinoMain";
            return new TrinoProcess(
                    directory,
                    port,
                    coordinator,
                    () -> JavaProcess.start(
                            logFile(directory), options, List.of(libraries.resolve("*")), mainClass, List.of()));
        }

        private List<String> allJvmOptions() {
            List<String> options = new ArrayList<>(List.of(
                    "@" + BuildOutput.projectRoot().resolve("etc/jvm.config"),
                    "-Xmx" + heap,
                    "-Duser.timezone=UTC",
                    "-Dconfig=etc/config.properties"));
            if (!fullSpeed) {
                options.add(ShortLivedJvm.options());
            }
            options.addAll(jvmOptions);
            return options;
        }

        private void writeConfiguration(int port) throws IOException {
            Map<String, String> properties = new HashMap<>(Map.of(
                    "coordinator",
                    Boolean.toString(coordinator.isEmpty()),
                    "discovery.uri",
                    coordinator
                            .map(TrinoProcess::uri)
                            .orElse(Loopback.uri(port))
                            .toString(),
                    "http-server.http.port",
                    Integer.toString(port),
                    "http-server.log.enabled",
                    "false",
                    "node.environment",
                    "sluice",
                    "node.id",
                    nodeId(port),
                    "node.bind-ip",
                    Loopback.HOST,
                    "node.internal-address",
                    Loopback.HOST));
            properties.putAll(config);

            Path etc = directory.resolve("etc");
            ServerFiles.deleteTree(etc);
            Files.createDirectories(etc.resolve("catalog"));
            ServerFiles.writeProperties(etc.resolve("config.properties"), properties);
            for (Map.Entry<String, Map<String, String>> catalog : catalogs.entrySet()) {
                ServerFiles.writeProperties(
                        etc.resolve("catalog/" + catalog.getKey() + ".properties"), catalog.getValue());
            }
        }

        private void installPlugins() throws IOException {
            Path plugins = directory.resolve("plugin");
            ServerFiles.deleteTree(plugins);
            Files.createDirectories(plugins);
            if (distribution.isPresent()) {
                try (Stream<Path> folders = Files.list(distribution.get().resolve("plugin"))) {
                    for (Path folder : folders.toList()) {
                        Files.createSymbolicLink(plugins.resolve(folder.getFileName()), folder);
                    }
                }
            } else {
                Files.createSymbolicLink(plugins.resolve("stock"), BuildOutput.stockPlugins());
            }
            if (pluginZip.isPresent()) {
                ServerFiles.unzip(pluginZip.get(), plugins);
            }
        }
    }
}
