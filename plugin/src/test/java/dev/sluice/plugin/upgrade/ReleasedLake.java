package dev.sluice.plugin.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.sluice.plugin.procedure.clone.Stores;
import dev.sluice.plugin.testing.Lake;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** A catalog on the store, the metastore and the cache that a release left behind. */
record ReleasedLake(Lake lake, Stores stores) {
    private static final String STORE = "store/";

    /** @param leasesEnd when the files of the jobs that were killed expire */
    static ReleasedLake unpack(String release, Instant leasesEnd) throws IOException {
        Path root = Files.createTempDirectory(
                Files.createDirectories(Path.of("target", "lakes").toAbsolutePath()), "released");
        Stores stores = new Stores();
        try (ZipInputStream archive = new ZipInputStream(
                Resources.getResource("released/%s.zip".formatted(release)).openStream())) {
            for (ZipEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
                String name = entry.getName();
                byte[] content = archive.readAllBytes();
                if (name.contains("/_sluice/") && name.endsWith(".json")) {
                    content = new String(content, UTF_8)
                            .replaceAll("(?<=\"expires\":)\\d+", Long.toString(leasesEnd.toEpochMilli()))
                            .getBytes(UTF_8);
                }
                if (name.startsWith(STORE)) {
                    stores.objects()
                            .direct()
                            .newOutputFile(Location.of("memory:///" + name.substring(STORE.length())))
                            .createOrOverwrite(content);
                } else {
                    Files.createDirectories(root.resolve(name).getParent());
                    Files.write(root.resolve(name), content);
                }
            }
        }
        Map<String, String> properties = Map.of(
                "hive.metastore.catalog.dir",
                "file://" + root.resolve("metastore"),
                "delta.vacuum.min-retention",
                "0s",
                "fs.cache.enabled",
                "true",
                "fs.cache.directories",
                root.resolve("cache").toString(),
                "fs.cache.max-sizes",
                "100MB",
                "fs.cache.read-timeout",
                "1m",
                "fs.cache.ttl",
                "36500d");
        return new ReleasedLake(Lake.create().reopen(properties, stores), stores);
    }
}
