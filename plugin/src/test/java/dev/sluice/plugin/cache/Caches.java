package dev.sluice.plugin.cache;

import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import dev.sluice.plugin.testing.FileTree;
import dev.sluice.plugin.testing.Lake;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInputFile;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Catalogs with the cache on. */
final class Caches {
    private Caches() {}

    static Path newDirectory() {
        return Path.of("target", "caches", UUID.randomUUID().toString()).toAbsolutePath();
    }

    /** @param more further properties, each name followed by its value */
    static Map<String, String> on(Path directory, String... more) {
        Map<String, String> properties = new HashMap<>(Map.of(
                "fs.cache.enabled", "true",
                "fs.cache.directories", directory.toString(),
                "fs.cache.max-sizes", "100MB",
                "fs.cache.memory.max-size", "50MB",
                "fs.cache.read-timeout", "1m"));
        for (int index = 0; index < more.length; index += 2) {
            properties.put(more[index], more[index + 1]);
        }
        return properties;
    }

    static void awaitFills(Lake lake) {
        assertEventually(() -> assertThat(lake.count("SELECT sum(pending_bytes) FROM system.cache_stats"))
                .isZero());
    }

    static List<Path> entries(Path directory) {
        return FileTree.files(directory)
                .filter(file -> !file.toString().endsWith(".lock"))
                .toList();
    }

    /** Makes a table's log old enough to be cached, with one time for all of its files. */
    static void age(Path table, Instant time) throws IOException {
        for (Path file : entries(table.resolve("_delta_log"))) {
            Files.setLastModifiedTime(file, FileTime.from(time));
        }
    }

    interface Watcher {
        void reading(Location file) throws IOException;
    }

    /** Tells of every attempt to read a file's content. */
    static UnaryOperator<TrinoFileSystem> watched(Watcher watcher) {
        return fileSystem -> Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> {
            Object result = invoke(method, fileSystem, arguments);
            if (!(result instanceof TrinoInputFile file)) {
                return result;
            }
            return Reflection.newProxy(TrinoInputFile.class, (_, call, none) -> {
                if (call.getName().startsWith("new")) {
                    watcher.reading(file.location());
                }
                return invoke(call, file, none);
            });
        });
    }

    private static Object invoke(Method method, Object target, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
