package dev.sluice.log.testing;

import com.google.common.reflect.Reflection;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.filesystem.memory.MemoryFileSystem;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Trino's memory file system, where each file has the time that a clock showed when it was written. */
final class ClockedFileSystem extends MemoryFileSystem {
    private final InstantSource clock;
    private final Map<String, Instant> times = new ConcurrentHashMap<>();

    ClockedFileSystem(InstantSource clock) {
        this.clock = clock;
    }

    @Override
    public TrinoInputFile newInputFile(Location location) {
        return timed(super.newInputFile(location));
    }

    @Override
    public TrinoInputFile newInputFile(Location location, long length) {
        return timed(super.newInputFile(location, length));
    }

    private TrinoInputFile timed(TrinoInputFile file) {
        return Reflection.newProxy(TrinoInputFile.class, (_, method, arguments) -> {
            try {
                Object result = method.invoke(file, arguments);
                return result instanceof Instant ? timeOf(file.location()) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    private Instant timeOf(Location file) {
        return times.getOrDefault(file.path(), clock.instant());
    }

    @Override
    public TrinoOutputFile newOutputFile(Location location) {
        TrinoOutputFile file = super.newOutputFile(location);
        return Reflection.newProxy(TrinoOutputFile.class, (_, method, arguments) -> {
            try {
                Object result = method.invoke(file, arguments);
                if (method.getName().startsWith("create")) {
                    times.put(location.path(), clock.instant());
                }
                return result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    @Override
    public void renameFile(Location source, Location target) throws IOException {
        super.renameFile(source, target);
        times.put(target.path(), timeOf(source));
    }

    @Override
    public FileIterator listFiles(Location location) throws IOException {
        FileIterator files = super.listFiles(location);
        return new FileIterator() {
            @Override
            public boolean hasNext() throws IOException {
                return files.hasNext();
            }

            @Override
            public FileEntry next() throws IOException {
                FileEntry file = files.next();
                return new FileEntry(file.location(), file.length(), timeOf(file.location()), Optional.empty());
            }
        };
    }
}
