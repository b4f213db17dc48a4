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

/** Runs {@code bin/demo} as a user without a terminal would, on what this build has already packaged. */
final class TestDemo {
    private final int port = Loopback.freePort();

    @TempDir
    Path directory;

    @Test
    void tourRunsAndItsDataSurvivesARestart() throws IOException, InterruptedException {
        String first = demo(0);
        assertThat(first)
                .contains("CREATE TABLE: 13654 rows", "INSERT: 1346 rows", "register_table")
                .containsPattern("filesInSnapshot\\D+7\\b")
                .containsPattern("filesPrunedByPartition\\D+3\\b")
                .containsPattern("filesPrunedByStatistics\\D+3\\b")
                .containsPattern("filesSelected\\D+1\\b");
        List<Path> dataFiles = dataFiles();
        assertThat(dataFiles).hasSize(8);

        String second = demo(0);
        assertThat(second).contains("Starting Trino", "INSERT: 0 rows").doesNotContain("13654 rows");
        assertThat(dataFiles()).isEqualTo(dataFiles);
        for (String output : List.of(first, second)) {
            assertThat(output)
                    .containsPattern("version 0 +\\| +13654 +\\| +1997")
                    .containsPattern("now +\\| +15000 +\\| +1998")
                    .containsPattern("optimized +\\| +7\\b")
                    .containsPattern("restored +\\| +15000\\b")
                    .contains("OPTIMIZE", "VACUUM END");
        }
        assertThatThrownBy(() -> new Socket(Loopback.HOST, port).close()).isInstanceOf(ConnectException.class);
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

    private String demo(int expectedStatus) throws IOException, InterruptedException {
        Path output = directory.resolve("output");
        ProcessBuilder builder = new ProcessBuilder(
                        BuildOutput.projectRoot().resolve("bin/demo").toString())
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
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
        Process demo = builder.start();
        try {
            boolean ended = demo.waitFor(5, TimeUnit.MINUTES);
            String text = Files.readString(output);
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
                            && !file.toString().contains("/sales"))
                    .sorted()
                    .toList();
        }
    }
}
