package dev.sluice.log.snapshot;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.airlift.slice.Slices.utf8Slice;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.bounds.StatisticsDecoder;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.storage.LogPaths;
import io.airlift.slice.XxHash64;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The live files that a checksum names, as Spark's does for a small table. Only what every writer spells alike is kept.
 *
 * @param rowCounts by a hash of a file's name, partition values and number of deleted rows
 */
public record ChecksumFileList(Map<Long, Long> rowCounts) {
    static ChecksumFileList of(List<AddFile> files) {
        return new ChecksumFileList(files.stream()
                .collect(toImmutableMap(
                        file -> hash(file.path(), file.partitionValues(), file.deletedRows()),
                        file -> file.stats()
                                .map(StatisticsDecoder::rowCount)
                                .orElse(StatisticsDecoder.UNKNOWN_ROW_COUNT),
                        // Files of one name in several folders.
                        (_, _) -> StatisticsDecoder.UNKNOWN_ROW_COUNT)));
    }

    /** The path of a live file that is not listed as it is. */
    Optional<String> findStranger(LiveChunk chunk) {
        FileChunk files = chunk.files();
        return chunk.live().stream()
                .filter(position -> {
                    Long rows = rowCounts.get(hash(
                            files.path(position), files.partitionValues(position), files.deletedRowCount(position)));
                    return rows == null
                            || (rows != StatisticsDecoder.UNKNOWN_ROW_COUNT
                                    && files.rowCount(position).orElse(rows) != rows);
                })
                .mapToObj(files::path)
                .findFirst();
    }

    private static long hash(String path, Map<String, String> partitionValues, long deletedRows) {
        String decoded = LogPaths.decode(path);
        return XxHash64.hash(
                deletedRows,
                utf8Slice(partitionValues.entrySet().stream()
                        .filter(value -> !Strings.isNullOrEmpty(value.getValue()))
                        .map(value -> value.getKey().toLowerCase(ENGLISH) + "=" + value.getValue())
                        .sorted()
                        .collect(joining("/", "", "/" + decoded.substring(decoded.lastIndexOf('/') + 1)))));
    }
}
