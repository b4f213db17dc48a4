package dev.sluice.producttests.services;

import static com.google.common.base.Preconditions.checkState;

import dev.sluice.server.BuildOutput;
import dev.sluice.server.JavaProcess;
import dev.sluice.server.ShortLivedJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Where the services' programs are. */
public final class Programs {
    private Programs() {}

    /** A file that {@code bin/install-services} has installed. */
    public static Path installed(String path) {
        Path data = Optional.ofNullable(System.getenv("SLUICE_DATA"))
                .map(Path::of)
                .orElse(BuildOutput.projectRoot().resolve("var"));
        Path file = data.resolve("services").resolve(path).toAbsolutePath();
        checkState(Files.exists(file), "%s is missing: run bin/install-services", file);
        return file;
    }

    /** Starts a main class of Hive's or Hadoop's in the folder of its log, which is on its class path too. */
    static JavaProcess startHadoop(Path log, String mainClass, String... arguments) {
        return JavaProcess.start(
                log,
                List.of(
                        "-Xmx512m",
                        "-XX:+UseSerialGC",
                        ShortLivedJvm.options(),
                        "--sun-misc-unsafe-memory-access=allow"),
                List.of(
                        log.getParent(),
                        BuildOutput.built("product-tests/hadoop/target/classes"),
                        BuildOutput.built("product-tests/hadoop/target/lib").resolve("*")),
                mainClass,
                List.of(arguments));
    }
}
