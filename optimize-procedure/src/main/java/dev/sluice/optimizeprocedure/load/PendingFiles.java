package dev.sluice.optimizeprocedure.load;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.convert.ParquetFolder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The files of a folder that a load is to read.
 *
 * @param skipped those that the table has loaded before
 * @param changed those of the skipped that now have another size
 */
public record PendingFiles(List<ParquetFolder.Entry> files, long skipped, long changed) {
    /** @param pattern must match the whole path below the folder */
    public static PendingFiles find(ParquetFolder folder, Optional<Pattern> pattern, boolean force, Snapshot table) {
        Map<String, ParquetFolder.Entry> listed = Maps.uniqueIndex(
                Iterables.filter(
                        folder.list(),
                        file -> pattern.map(
                                        wanted -> wanted.matcher(file.path()).matches())
                                .orElse(true)),
                file -> folder.name() + file.path());
        Map<String, Long> loaded = force ? Map.of() : LoadRecords.loaded(table, listed.keySet());
        return new PendingFiles(
                List.copyOf(Maps.filterKeys(listed, name -> !loaded.containsKey(name))
                        .values()),
                loaded.size(),
                loaded.entrySet().stream()
                        .filter(file -> listed.get(file.getKey()).size() != file.getValue())
                        .count());
    }
}
