package dev.sluice.plugin.commit;

import dev.sluice.log.action.ActionWriter;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.UnknownFields;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** What these tests do to a table's files by hand. */
public final class Logs {
    private Logs() {}

    /** Creates a table as another engine would, with any protocol and properties, and one column {@code id}. */
    public static Log handMade(Lake lake, String table, String protocol, Map<String, String> properties) {
        Log log = new Log(lake.root().resolve(table));
        Metadata metadata = new Metadata(
                UUID.randomUUID().toString(),
                Optional.empty(),
                Optional.empty(),
                Metadata.PARQUET,
                Map.of(),
                "{\"type\":\"struct\",\"fields\":[{\"name\":\"id\",\"type\":\"integer\",\"nullable\":true,\"metadata\":{}}]}",
                List.of(),
                properties,
                OptionalLong.of(0),
                UnknownFields.NONE);
        log.writeCommit(0, "{\"commitInfo\":{\"inCommitTimestamp\":1000}}", protocol, ActionWriter.toJson(metadata));
        lake.register(table, log.table());
        return log;
    }

    public static String protocol(String... writerFeatures) {
        return ActionWriter.toJson(new Protocol(1, 7, Set.of(), Set.of(writerFeatures)))
                .toString();
    }

    /** Waits for the work that follows a table's commits, as removing its name does. */
    public static void settle(Lake lake, String table) {
        Path folder = lake.folder(table);
        lake.run("CALL system.unregister_table('s', '%s')".formatted(table));
        lake.register(table, folder);
    }

    public static List<String> names(Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static long dataFiles(Log log) {
        return names(log.table()).stream()
                .filter(name -> name.endsWith(".parquet"))
                .count();
    }

    public static void age(Path file, int days) {
        try {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(days))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
