package dev.sluice.plugin.scan;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterators;
import com.google.common.collect.Maps;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.pruning.Selection;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import java.util.stream.LongStream;

/** Cuts files into splits: a large file into even ranges, and a small one into a split of little weight. */
record SplitCutter(long maxSplitBytes, double minWeight, boolean withRowIds) {

    Iterator<SluiceSplit> cut(Selection selection, boolean withStatistics) {
        FileChunk files = selection.chunk().files();
        Optional<IntFunction<AddFile>> actions =
                withStatistics || withRowIds ? Optional.of(files.actions()) : Optional.empty();
        Iterator<Integer> positions = selection.positions().stream().iterator();
        return Iterators.concat(Iterators.transform(
                positions, position -> cut(files, position, actions.map(all -> all.apply(position)), withStatistics)));
    }

    private Iterator<SluiceSplit> cut(FileChunk files, int position, Optional<AddFile> action, boolean withStatistics) {
        long size = files.size(position);
        long count = Math.max(1, Math.ceilDiv(size, maxSplitBytes));
        long length = Math.max(1, Math.ceilDiv(size, count));
        double weight = Math.clamp((double) length / maxSplitBytes, minWeight, 1);
        Map<String, String> partitionValues =
                ImmutableMap.copyOf(Maps.filterValues(files.partitionValues(position), Objects::nonNull));
        return LongStream.range(0, count)
                .mapToObj(index -> new SluiceSplit(
                        files.path(position),
                        size,
                        files.modificationTime(position),
                        files.rowCount(position),
                        partitionValues,
                        files.deletionVector(position),
                        action.filter(_ -> withStatistics).flatMap(AddFile::stats),
                        action.map(AddFile::baseRowId).orElse(OptionalLong.empty()),
                        action.map(AddFile::defaultRowCommitVersion).orElse(OptionalLong.empty()),
                        index * length,
                        length,
                        weight,
                        Optional.empty()))
                .iterator();
    }
}
