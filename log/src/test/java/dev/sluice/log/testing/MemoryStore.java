package dev.sluice.log.testing;

import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** Tables in memory, whose files get their times from one clock that the test sets. */
public final class MemoryStore {
    private final TestingClock clock = new TestingClock();
    private final TrinoFileSystem fileSystem = new ClockedFileSystem(clock);
    private final Map<Location, MemoryLog> logs = new ConcurrentHashMap<>();

    public TestingClock clock() {
        return clock;
    }

    public TrinoFileSystem fileSystem() {
        return fileSystem;
    }

    /** It has no version until one is committed. */
    public DeltaTable table(String name) {
        return table(Location.of("memory:///" + name));
    }

    public DeltaTable table(Location root) {
        TableStorage storage = new TableStorage(fileSystem, root, Optional.empty());
        return new DeltaTable(logs.computeIfAbsent(storage.root(), _ -> new MemoryLog(storage)), storage, clock);
    }

    public MemoryLog log(DeltaTable table) {
        return logs.get(table.root());
    }

    public void write(Location file, byte[] content) {
        try {
            fileSystem.newOutputFile(file).createOrOverwrite(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The sorted paths of all files below a table's root but those in its log's folder. */
    public Set<String> files(DeltaTable table) {
        Set<String> paths = new TreeSet<>();
        try {
            for (FileIterator files = fileSystem.listFiles(table.root()); files.hasNext(); ) {
                paths.add(files.next()
                        .location()
                        .path()
                        .substring(table.root().path().length() + 1));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        paths.removeIf(path -> path.startsWith(TableStorage.LOG_DIRECTORY + "/"));
        return paths;
    }
}
