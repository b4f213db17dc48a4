package dev.sluice.plugin.procedure.clone;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableMap;
import dev.sluice.plugin.testing.FileTree;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/** What tests of vacuum, clone and restore do to a table's folder. */
public final class Folders {
    private Folders() {}

    /** Every file outside the table's own log, by its path below the folder. */
    public static Set<String> files(Path folder) {
        return FileTree.outsideLog(folder).stream()
                .map(file -> folder.relativize(file).toString())
                .collect(toImmutableSet());
    }

    /** The files that the latest version reads rows from. */
    public static Set<String> liveFiles(Lake lake, String table) {
        Path folder = lake.folder(table);
        return lake.run("SELECT DISTINCT \"$path\" FROM " + table)
                .getOnlyColumn()
                .map(path -> folder.relativize(Path.of(((String) path).substring("file://".length())))
                        .toString())
                .collect(toImmutableSet());
    }

    public static long daysAgo(int days) {
        return System.currentTimeMillis() - Duration.ofDays(days).toMillis();
    }

    public static void age(Path file, int days) {
        try {
            Files.setLastModifiedTime(file, FileTime.fromMillis(daysAgo(days)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Makes it as if a commit had been written some days ago. */
    public static void ageCommit(Log log, long version, int days) {
        log.edit(version, "commitInfo", info -> info.put("timestamp", daysAgo(days)));
        log.edit(version, "remove", remove -> remove.put("deletionTimestamp", daysAgo(days)));
        age(log.commit(version), days);
    }

    public static void writeOld(Path folder, String... paths) {
        for (String path : paths) {
            Log.write(folder.resolve(path), "content");
            age(folder.resolve(path), 365);
        }
    }

    /** The metrics of an {@code ALTER TABLE EXECUTE}. */
    public static Map<String, Long> execute(Lake lake, String table, String procedure) {
        return lake.run("ALTER TABLE %s EXECUTE %s".formatted(table, procedure)).getMaterializedRows().stream()
                .collect(ImmutableMap.toImmutableMap(row -> (String) row.getField(0), row -> (Long) row.getField(1)));
    }

    /** Vacuums with no retention, and returns how many files went. */
    public static long vacuum(Lake lake, String table) {
        return execute(lake.with("vacuum_min_retention", "0s"), table, "vacuum(retention => '0s')")
                .get("deleted_files");
    }
}
