package dev.sluice.plugin.read.split;

import io.trino.spi.connector.ConnectorSplit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;

/**
 * Puts tiny files together. A split's share grows with the number of files that the scan is known to read, so that a
 * scan of few files still spreads over all threads. Not thread-safe.
 */
final class SplitCombiner {
    private final int maxFiles;
    private final long maxBytes;
    private final long minSplits;
    private final ScanCounts counts;

    /** By affinity key, so that a file goes to the same workers whatever it is combined with. */
    private final SequencedMap<Optional<String>, List<SluiceSplit>> unfinished = new LinkedHashMap<>();

    private long expectedFiles;

    SplitCombiner(int maxFiles, long maxBytes, long minSplits, ScanCounts counts) {
        this.maxFiles = maxFiles;
        this.maxBytes = maxBytes;
        this.minSplits = minSplits;
        this.counts = counts;
    }

    void expect(int files) {
        expectedFiles += files;
    }

    /** Returns a split if one is ready. */
    Optional<ConnectorSplit> add(SluiceSplit split) {
        long share = Math.min(maxFiles, expectedFiles / minSplits);
        if (share <= 1 || split.fileSize() > Math.min(SplitCutter.TINY_FILE_BYTES, maxBytes)) {
            return Optional.of(split);
        }
        List<SluiceSplit> files = unfinished.computeIfAbsent(split.affinityKey(), _ -> new ArrayList<>());
        files.add(split);
        return files.size() >= share
                        || files.stream().mapToLong(SluiceSplit::fileSize).sum() >= maxBytes
                ? Optional.of(combine(unfinished.remove(split.affinityKey())))
                : Optional.empty();
    }

    Optional<ConnectorSplit> takeUnfinished() {
        return Optional.ofNullable(unfinished.pollFirstEntry()).map(entry -> combine(entry.getValue()));
    }

    private ConnectorSplit combine(List<SluiceSplit> files) {
        if (files.size() == 1) {
            return files.getFirst();
        }
        counts.add(ScanCounts.Count.FILES_IN_COMBINED_SPLITS, files.size());
        return new CombinedSplit(List.copyOf(files));
    }
}
