package dev.sluice.producttests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.sluice.server.BuildOutput;
import dev.sluice.server.TrinoProcess;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** A cluster outside the checkout, set up as the manual says: the zip unpacked, and an example's catalog file edited. */
final class Installation implements AutoCloseable {
    private final Path directory;
    private final Nodes nodes;

    record Outcome(int status, String output, String errors) {}

    private Installation() {
        Properties example = new Properties();
        try (Reader file =
                Files.newBufferedReader(BuildOutput.projectRoot().resolve("etc/examples/local.properties"))) {
            example.load(file);
            directory = Files.createTempDirectory("sluice-installation").toRealPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        example.setProperty("hive.metastore.catalog.dir", "file://" + directory.resolve("lake"));
        nodes = Nodes.start(
                directory,
                1,
                node -> node.catalog("lake", Maps.fromProperties(example))
                        .catalog("tpch", Map.of("connector.name", "tpch")));
    }

    Path directory() {
        return directory;
    }

    TrinoProcess coordinator() {
        return nodes.coordinator();
    }

    /** Runs a shell command without a terminal, as cron does. In it, {@code trino} is the CLI. */
    Outcome shell(String command) throws IOException, InterruptedException {
        Path output = Files.createTempFile(directory, "output", null);
        Path errors = Files.createTempFile(directory, "errors", null);
        ProcessBuilder builder = new ProcessBuilder(
                        "sh",
                        "-c",
                        "trino() { exec \"$JAVA\" -XX:TieredStopAtLevel=1 -Duser.home=. -jar \"$CLI\" \"$@\"; }; "
                                + command)
                .directory(directory.toFile())
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile());
        builder.environment().put("JAVA", BuildOutput.jdkProgram("java").toString());
        builder.environment().put("CLI", BuildOutput.cliJar().toString());
        Process shell = builder.start();
        try {
            shell.getOutputStream().close();
            assertThat(shell.waitFor(5, TimeUnit.MINUTES)).as(command).isTrue();
            return new Outcome(shell.exitValue(), Files.readString(output), Files.readString(errors));
        } finally {
            shell.destroyForcibly();
        }
    }

    @Override
    public void close() throws IOException {
        nodes.close();
        MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
    }

    /** Gives the one {@link Installation} to a test, and closes it after the last test. */
    static final class Shared implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == Installation.class;
        }

        @Override
        public Installation resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .computeIfAbsent(Installation.class, _ -> new Installation(), Installation.class);
        }
    }
}
