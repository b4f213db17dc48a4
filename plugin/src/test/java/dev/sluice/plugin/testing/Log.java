package dev.sluice.plugin.testing;

import static io.trino.testing.assertions.Assert.assertEventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.StoreGuard;
import io.trino.filesystem.Location;
import io.trino.filesystem.local.LocalFileSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A table's log, read and changed by hand as another engine or a mishap would. */
public record Log(Path table) {
    public Path file(String name) {
        return table.resolve("_delta_log").resolve(name);
    }

    public Path commit(long version) {
        return file(LogFile.commitName(version));
    }

    public Path checksum(long version) {
        return file("%020d.crc".formatted(version));
    }

    /** For a log that still has its first commit. */
    public long latestVersion() {
        long version = 0;
        while (Files.exists(commit(version + 1))) {
            version++;
        }
        return version;
    }

    /** The table, for a test that reads it without a catalog. */
    public DeltaTable open() {
        Path root = Path.of("/");
        return DeltaTable.inFolder(
                new TableStorage(new LocalFileSystem(root), Location.of("file://" + table), Optional.of(root)),
                new StoreGuard(true));
    }

    /** The bodies of one kind of action in a commit. */
    public List<ObjectNode> actions(long version, String kind) {
        return read(commit(version))
                .lines()
                .map(Log::json)
                .filter(line -> line.has(kind))
                .map(line -> (ObjectNode) line.get(kind))
                .toList();
    }

    public ObjectNode action(long version, String kind) {
        return Iterables.getOnlyElement(actions(version, kind));
    }

    /** Writing over a commit makes it as if another engine had written it so from the start: nothing contradicts it. */
    public void writeCommit(long version, Object... lines) {
        boolean rewritten = Files.exists(commit(version));
        if (rewritten) {
            Lake.awaitBackgroundWork(table);
            for (long later = version; Files.exists(commit(later)); later++) {
                delete(Stream.of(checksum(later)).filter(Files::exists).toArray(Path[]::new));
            }
        }
        write(
                commit(version),
                withoutSeal(Stream.of(lines).map(line -> line + "\n").collect(joining())));
        if (rewritten) {
            Lake.forget(table);
        }
    }

    /** The content of a log file without the checksum that Sluice gives it. */
    public static String withoutSeal(String content) {
        return content.replaceFirst("\"sluiceSeal\":\"[^\"]*\",", "");
    }

    /** Changes each action of one kind in a commit. */
    public void edit(long version, String kind, Consumer<ObjectNode> change) {
        List<ObjectNode> lines = read(commit(version)).lines().map(Log::json).toList();
        lines.stream().filter(line -> line.has(kind)).forEach(line -> change.accept((ObjectNode) line.get(kind)));
        writeCommit(version, lines.toArray());
    }

    public void delete(Path... files) {
        try {
            for (Path file : files) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void deleteCommits(long first, long last) {
        delete(LongStream.rangeClosed(first, last).mapToObj(this::commit).toArray(Path[]::new));
    }

    /** Checkpoints are written in the background. */
    public Path awaitCheckpoint(long version) {
        assertEventually(() -> assertThat(
                        json(read(file("_last_checkpoint"))).path("version").asLong())
                .isGreaterThanOrEqualTo(version));
        return file(LogFile.checkpointName(version));
    }

    public static ObjectNode line(String kind, JsonNode body) {
        return LogJson.newObject().set(kind, body);
    }

    public static ObjectNode json(String text) {
        try {
            return (ObjectNode) LogJson.MAPPER.readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new AssertionError("Cannot read " + file, e);
        }
    }

    public static void write(Path file, String text) {
        try {
            Files.createDirectories(file.getParent());
            Files.writeString(file, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
