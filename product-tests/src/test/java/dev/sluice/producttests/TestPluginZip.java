package dev.sluice.producttests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.server.BuildOutput;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;

final class TestPluginZip {
    /** The packages that a server shares with its plugins. */
    private static final List<String> SPI_PACKAGES = List.of(
            "io/trino/spi/",
            "io/airlift/slice/",
            "com/fasterxml/jackson/annotation/",
            "io/opentelemetry/api/",
            "io/opentelemetry/context/",
            "org/locationtech/jts/geom/");

    @Test
    void hasOneFolderOfJarsWithHadoopApart() throws IOException {
        String folder = BuildOutput.pluginZip().getFileName().toString().replace(".zip", "/");
        try (ZipFile zip = new ZipFile(BuildOutput.pluginZip().toFile())) {
            assertThat(zip.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName))
                    .contains(folder + "LICENSE")
                    .allMatch(name -> name.startsWith(folder)
                            && name.substring(folder.length()).matches("(hdfs/)?[^/]+\\.jar|LICENSE"))
                    .anyMatch(name -> name.startsWith(folder + "hdfs/sluice-hdfs-"))
                    .noneMatch(name -> name.substring(folder.length()).matches("[^/]*(hadoop-apache|trino-hdfs).*"))
                    .noneMatch(name -> name.matches(".*(coral|alluxio|rocksdb|trino-orc|trino-main|junit).*"));
        }
    }

    @Test
    void leavesTheSpiToTheServer() throws IOException {
        Set<String> offenders = new TreeSet<>();
        try (ZipFile zip = new ZipFile(BuildOutput.pluginZip().toFile())) {
            for (ZipEntry jar : Collections.list(zip.entries())) {
                try (ZipInputStream classes = new ZipInputStream(zip.getInputStream(jar))) {
                    for (ZipEntry entry = classes.getNextEntry(); entry != null; entry = classes.getNextEntry()) {
                        if (entry.getName().endsWith(".class")
                                && SPI_PACKAGES.stream().anyMatch(entry.getName()::startsWith)) {
                            offenders.add(jar.getName());
                        }
                    }
                }
            }
        }
        assertThat(offenders).isEmpty();
    }
}
