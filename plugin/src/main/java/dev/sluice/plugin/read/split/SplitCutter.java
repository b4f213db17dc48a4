package dev.sluice.plugin.read.split;

import static io.airlift.slice.Slices.utf8Slice;
import static java.lang.Math.floorMod;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterators;
import com.google.common.collect.Maps;
import dev.sluice.datafile.index.RowRanges;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.files.FileChunk;
import dev.sluice.optimizeprocedure.staged.RowOrigins;
import io.airlift.slice.XxHash64;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/**
 * Cuts files into splits: a large file into even ranges, and a small one into a split of little weight. A range depends
 * only on the file's size, so that every query finds the same ones in the workers' caches.
 *
 * @param rowIds gives a file the ids of its rows, where a scan needs them
 * @param placed whether a split should go to the workers that read it before
 */
public record SplitCutter(
        long maxSplitBytes, double minWeight, Optional<UnaryOperator<AddFile>> rowIds, boolean placed) {
    /** Opening a file of this size costs as much as reading it. */
    static final long TINY_FILE_BYTES = 1 << 20;

    /** Tiny files share few keys, so that those which are combined all belong on the same workers. */
    private static final int TINY_FILE_KEYS = 64;

    /** For the target of a statement in a transaction, which may track rows that its table does not. */
    SplitCutter withIdsOf(RowOrigins origins) {
        return new SplitCutter(maxSplitBytes, minWeight, rowIds.map(_ -> origins::withIds), placed);
    }

    Iterator<SluiceSplit> cut(Candidates candidates, boolean withStatistics) {
        FileChunk files = candidates.chunk().files();
        Optional<IntFunction<AddFile>> actions =
                withStatistics || rowIds.isPresent() ? Optional.of(files.actions()) : Optional.empty();
        Iterator<Integer> positions = candidates.files().stream().iterator();
        return Iterators.concat(Iterators.transform(
                positions,
                position -> cut(
                        files,
                        position,
                        maxSplitBytes,
                        actions.map(all -> all.apply(position)).map(rowIds.orElse(UnaryOperator.identity())),
                        withStatistics,
                        Optional.ofNullable(candidates.rows().get(position)))));
    }

    /** One split, however large the file is. */
    public SluiceSplit whole(FileChunk files, int position) {
        return cut(files, position, Long.MAX_VALUE, Optional.empty(), false, Optional.empty())
                .next();
    }

    private Iterator<SluiceSplit> cut(
            FileChunk files,
            int position,
            long maxBytes,
            Optional<AddFile> action,
            boolean withStatistics,
            Optional<RowRanges> rows) {
        String path = files.path(position);
        long size = files.size(position);
        long count = Math.max(1, Math.ceilDiv(size, maxBytes));
        long length = Math.max(1, Math.ceilDiv(size, count));
        double weight = Math.clamp((double) length / maxSplitBytes, minWeight, 1);
        Map<String, String> partitionValues =
                ImmutableMap.copyOf(Maps.filterValues(files.partitionValues(position), Objects::nonNull));
        return LongStream.range(0, count)
                .mapToObj(index -> new SluiceSplit(
                        path,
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
                        rows,
                        placed ? Optional.of(affinityKey(path, size, index * length)) : Optional.empty()))
                .iterator();
    }

    public static String affinityKey(String path, long size, long start) {
        return size <= TINY_FILE_BYTES
                ? "tiny-" + floorMod(XxHash64.hash(utf8Slice(path)), TINY_FILE_KEYS)
                : path + "@" + start;
    }
}
