package dev.sluice.sparkshell;

import io.delta.storage.HDFSLogStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;

/**
 * Spark's own store, except in a table that has a folder {@code _race}. There a commit is a hard link, since Hadoop's local
 * rename keeps only one process's commits apart. It waits first, as {@code _race/waiting}, while {@code _race/hold} exists.
 */
public final class RacingLogStore extends HDFSLogStore {
    public RacingLogStore(Configuration configuration) {
        super(configuration);
    }

    @Override
    public void write(
            org.apache.hadoop.fs.Path path, Iterator<String> actions, Boolean overwrite, Configuration configuration)
            throws IOException {
        Path commit = Path.of(path.toUri().getPath());
        Path race = commit.getParent().resolveSibling("_race");
        if (overwrite || !Files.isDirectory(race)) {
            super.write(path, actions, overwrite, configuration);
            return;
        }
        List<String> lines = new ArrayList<>();
        actions.forEachRemaining(lines::add);
        Path staged = Files.write(race.resolve("waiting"), lines);
        try {
            while (Files.exists(race.resolve("hold"))) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
            }
            Files.createLink(commit, staged);
        } finally {
            Files.delete(staged);
        }
    }
}
