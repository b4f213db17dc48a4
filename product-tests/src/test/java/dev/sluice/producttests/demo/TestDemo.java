package dev.sluice.producttests.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.sluice.server.BuildOutput;
import dev.sluice.server.Loopback;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs {@code bin/demo} as a user without a terminal would, on what this build has already packaged. */
final class TestDemo {
    /** As a terminal's shell starts a job: in a process group of its own, and not ignoring Ctrl-C. */
    private static final String AS_A_JOB = "setpgrp; $SIG{INT} = 'DEFAULT'; exec { $ARGV[0] } @ARGV";

    private final int port = Loopback.freePort();
    private final int unityPort = Loopback.freePort();

    @TempDir
    Path directory;

    @Test
    void tourRunsAndItsDataSurvivesARestart() throws IOException, InterruptedException {
        String first = demo(0);
        assertThat(first).contains("CREATE TABLE: 1500000 rows", "register_table");
        List<Path> dataFiles = dataFiles();
        assertThat(dataFiles).hasSize(80);

        String second = demo(0);
        assertThat(second).contains("Starting Trino").doesNotContain("CREATE TABLE: 1500000 rows");
        assertThat(dataFiles()).isEqualTo(dataFiles);
        for (String output : List.of(first, second)) {
            assertThat(output)
                    .containsPattern("1500000 +\\| +1992-01-01 +\\| +1998-08-02")
                    .containsPattern("filesInSnapshot\\D+80\\b")
                    .containsPattern("filesPrunedByPartition\\D+36\\b")
                    .containsPattern("filesPrunedByStatistics\\D+41\\b")
                    .containsPattern("filesSelected\\D+3\\b")
                    .containsPattern("filesPrunedByBloomIndex\\D+79\\b")
                    .containsPattern("sandbox now +\\| +133623\\b")
                    .containsPattern("version 0 +\\| +1500000\\b")
                    .containsPattern("restored +\\| +1500000\\b")
                    .containsPattern("sandbox +\\| +88 .*EXECUTE")
                    .containsPattern("maintained +\\| +80\\b")
                    .containsPattern("incremental +\\| +\\d+ ")
                    .contains("rolled up from materialized view demo.sandbox_days");
        }
        assertThatPortIsFree();
    }

    @ParameterizedTest
    @CsvSource({
        "bin/server, Connect with bin/sql, TERM",
        "bin/server, Connect with bin/sql, INT",
        "bin/demo, FROM tpch.sf1.orders, TERM",
        "bin/demo, FROM tpch.sf1.orders, INT"
    })
    void aSignalStopsTheServer(String script, String whileRunning, String signal)
            throws IOException, InterruptedException {
        Process process = start(script);
        try {
            while (!Files.readString(output()).contains(whileRunning)) {
                assertThat(process.waitFor(100, TimeUnit.MILLISECONDS))
                        .as(Files.readString(output()))
                        .isFalse();
            }
            // A terminal sends Ctrl-C to the whole group.
            String target = (signal.equals("INT") ? "-" : "") + process.pid();
            assertThat(new ProcessBuilder("bash", "-c", "kill -s $0 -- $1", signal, target)
                            .start()
                            .waitFor())
                    .isZero();
            assertThat(process.waitFor(1, TimeUnit.MINUTES)).isTrue();
            assertThat(output()).content().contains("Stopping Trino");
            assertThatPortIsFree();
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void tourRunsOnUnityCatalog() throws IOException, InterruptedException {
        assertThat(demo(0, "--unity"))
                .contains("Unity Catalog is ready", "catalogManaged", "DELETE: 7304 rows")
                .containsPattern("now +\\| +7697\\b")
                .containsPattern("at version 0 +\\| +15000\\b")
                .containsPattern("orders +\\| +note +\\| +varchar");
        assertThatPortIsFree();
    }

    @Test
    void explainsABusyPort() throws IOException, InterruptedException {
        HttpServer other = HttpServer.create(new InetSocketAddress(Loopback.HOST, port), 0);
        other.start();
        try {
            assertThat(demo(1)).contains("Another program is using port " + port, "SLUICE_PORT=");
        } finally {
            other.stop(0);
        }
    }

    private void assertThatPortIsFree() {
        assertThatThrownBy(() -> new Socket(Loopback.HOST, port).close()).isInstanceOf(ConnectException.class);
    }

    private Path output() {
        return directory.resolve("output");
    }

    private Process start(String script, String... options) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        "perl",
                        "-e",
                        AS_A_JOB,
                        BuildOutput.projectRoot().resolve(script).toString())
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output().toFile());
        builder.command().addAll(List.of(options));
        builder.environment().put("SLUICE_UNITY_PORT", Integer.toString(unityPort));
        builder.environment()
                .putAll(Map.of(
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "SLUICE_SKIP_BUILD",
                        "true",
                        "SLUICE_PORT",
                        Integer.toString(port),
                        "SLUICE_DATA",
                        "demo data"));
        return builder.start();
    }

    private String demo(int expectedStatus, String... options) throws IOException, InterruptedException {
        Process demo = start("bin/demo", options);
        try {
            boolean ended = demo.waitFor(5, TimeUnit.MINUTES);
            String text = Files.readString(output());
            assertThat(ended).as(text).isTrue();
            assertThat(demo.exitValue()).as(text).isEqualTo(expectedStatus);
            return text;
        } finally {
            demo.destroyForcibly();
        }
    }

    private List<Path> dataFiles() throws IOException {
        try (Stream<Path> files = Files.walk(directory.resolve("demo data/lake"))) {
            return files.filter(file -> file.toString().endsWith(".parquet")
                            && !file.toString().contains("/sandbox"))
                    .sorted()
                    .toList();
        }
    }
}
