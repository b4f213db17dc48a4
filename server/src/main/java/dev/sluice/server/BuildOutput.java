package dev.sluice.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Where the build leaves the server, the plugin and the programs that go with them. */
public final class BuildOutput {
    private BuildOutput() {}

    /** The root folder of the source tree. */
    public static Path projectRoot() {
        // The launcher is server/target/classes or a jar in server/target.
        return launcher().getParent().getParent().getParent();
    }

    /** The newest plugin zip. */
    public static Path pluginZip() {
        Path target = built("plugin/target");
        try (Stream<Path> files = Files.list(target)) {
            return files.filter(file -> file.getFileName().toString().matches("trino-sluice-.*\\.zip"))
                    .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
                    .orElseThrow(() -> notBuilt(target.resolve("trino-sluice-<version>.zip")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The Trino CLI, for {@code java -jar}. */
    public static Path cliJar() {
        return built("server/target/trino-cli.jar");
    }

    /** A program of the JDK that runs this code, such as {@code java} or {@code jcmd}. */
    public static Path jdkProgram(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name);
    }

    static Path engineLibraries() {
        return built("server/target/lib");
    }

    static Path stockPlugins() {
        return built("server/plugins/target/stock");
    }

    static Path s3ProxyJar() {
        return built("server/target/s3proxy.jar");
    }

    static Path launcher() {
        try {
            return Path.of(BuildOutput.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Fails with advice if the build has not left this file or folder. */
    public static Path built(String relativePath) {
        Path path = projectRoot().resolve(relativePath);
        if (!Files.exists(path)) {
            throw notBuilt(path);
        }
        return path;
    }

    private static IllegalStateException notBuilt(Path path) {
        return new IllegalStateException(path + " is not built: run 'mvn -DskipTests package' in the project's root");
    }
}
