package dev.sluice.producttests;

import static java.lang.Math.floorMod;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.sluice.server.BuildOutput;
import io.trino.jdbc.TrinoDriver;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Reads tables that other engines wrote, and compares the answers with Spark's. The suite is kept outside the project. */
@ExtendWith(Lake.Shared.class)
final class TestConformance {
    private static final Duration LIMIT = Duration.ofMinutes(20);
    /** One client leaves the server idle half of the time. */
    private static final int CLIENTS = 3;

    private static final String WRONG_TABLE = "kernelrs-cdf-table-with-dv";

    /**
     * The suite expects a deleted row here. The file has 10 rows and its vector a cardinality of 1, so 9 are live, and
     * delta-rs reads the same 9. Spark misreads the padded last group of the inline vector and deletes nothing.
     */
    private static final String[] WRONG_CASE = {
        "WRONG ANSWER " + WRONG_TABLE + "@5", "    expected 10 rows: (0) (1) (2)", "    actual   9 rows: (0) (1) (2)"
    };

    @Test
    void everySoundCasePasses(Lake lake) throws Exception {
        Path suite = BuildOutput.projectRoot()
                .resolve(System.getenv().getOrDefault("SLUICE_CONFORMANCE", "../shared/conformance"))
                .normalize();
        if (!Files.isDirectory(suite)) {
            String notice = "NOTICE: skipping the conformance cases: " + suite
                    + " is absent. SLUICE_CONFORMANCE names another folder.\n";
            // Surefire sends System.err to a file, but shows what is written to the process's own stream.
            new FileOutputStream(FileDescriptor.err).write(notice.getBytes(UTF_8));
            Assumptions.abort(notice);
        }
        Path tables = Files.createDirectories(lake.directory().resolve("conformance"));
        Path report = lake.directory().resolve("conformance.log");
        assertThat(run(report, "tar", "-xzf", suite.resolve("tables.tar.gz").toString(), "-C", tables.toString()))
                .as("exit status of tar, whose output is in %s", report)
                .isZero();

        List<String> lines = Files.readAllLines(suite.resolve("cases.tsv"));
        Map<Integer, List<String>> shares = lines.stream()
                .skip(1)
                .collect(Collectors.groupingBy(line -> floorMod(table(line).hashCode(), CLIENTS)));
        String url = lake.server().jdbcUrl();
        try (ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<?>> runs = new ArrayList<>();
            shares.forEach((number, cases) -> runs.add(clients.submit(() -> {
                Path file = Files.write(
                        lake.directory().resolve("conformance-%s.tsv".formatted(number)),
                        Iterables.concat(lines.subList(0, 1), cases));
                check(suite, url, tables, file, cases);
                return null;
            })));
            for (Future<?> run : runs) {
                run.get();
            }
        }
        assertThat(lines).anyMatch(line -> table(line).equals(WRONG_TABLE));
    }

    private static void check(Path suite, String url, Path tables, Path file, List<String> cases) throws Exception {
        Path report = Path.of(file + ".log");
        Path driver = Path.of(TrinoDriver.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        int status = run(
                report,
                BuildOutput.jdkProgram("java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                driver.toString(),
                suite.resolve("Conformance.java").toString(),
                url,
                Lake.DISK,
                file.toString(),
                tables.toString(),
                "file://" + tables);

        List<String> output = Files.readAllLines(report);
        int wrong = cases.stream().anyMatch(line -> table(line).equals(WRONG_TABLE)) ? 1 : 0;
        String start = String.join("\n", output.subList(0, Math.min(40, output.size())));
        assertThat(output)
                .as("%s, which starts:%n%s%n", report, start)
                .endsWith("%s passed, %s failed".formatted(cases.size() - wrong, wrong));
        if (wrong > 0) {
            assertThat(output).startsWith(WRONG_CASE);
        }
        assertThat(status).isEqualTo(wrong);
    }

    private static String table(String caseLine) {
        return caseLine.substring(0, caseLine.indexOf('\t'));
    }

    private static int run(Path output, String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(LIMIT))
                    .as("%s ended within %s", command[0], LIMIT)
                    .isTrue();
            return process.exitValue();
        } finally {
            process.destroyForcibly();
        }
    }
}
