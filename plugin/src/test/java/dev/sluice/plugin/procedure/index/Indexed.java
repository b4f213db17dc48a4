package dev.sluice.plugin.procedure.index;

import dev.sluice.plugin.testing.Lake;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A table with indexes, as a query and the disk show it. */
record Indexed(Lake lake, String name) {
    /** Appends one file for each residue, so that every file's bounds span all ids. */
    Indexed insert(String columns, int rows, int firstFile, int endFile, int stride) {
        for (int file = firstFile; file < endFile; file++) {
            lake.run("INSERT INTO %s SELECT %s FROM (SELECT n * %s + %s id FROM TABLE(sequence(0, %s)) s(n))"
                    .formatted(name, columns, stride, file, rows - 1));
        }
        return this;
    }

    void alter(String change) {
        lake.run("ALTER TABLE %s %s".formatted(name, change));
    }

    /** Checks a condition's count, and returns how many files the indexes pruned for it. */
    long pruned(String condition, long rows) {
        Map<String, Long> metrics = lake.metrics(
                "SELECT IF(count(*) = %s, true, CAST(fail(format('%%s rows', count(*))) AS boolean)) FROM %s WHERE %s"
                        .formatted(rows, name, condition));
        return metrics.getOrDefault("filesPrunedByBloomIndex", 0L)
                + metrics.getOrDefault("filesPrunedBySortedIndex", 0L);
    }

    /** @param expected rows of column, kind, segments, indexed files and all files */
    void assertCoverage(String expected) {
        lake.assertRows(
                "SELECT column_name, kind, CAST(segments AS int), CAST(indexed_files AS int), CAST(total_files AS int) FROM \"%s$indexes\""
                        .formatted(name),
                "VALUES " + expected);
    }

    List<Path> segments() {
        return files(lake.folder(name).resolve("_delta_log/_sluice/indexes"));
    }

    static List<Path> files(Path folder) {
        if (!Files.exists(folder)) {
            return List.of();
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
