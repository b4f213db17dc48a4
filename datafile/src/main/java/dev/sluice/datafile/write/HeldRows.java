package dev.sluice.datafile.write;

import static io.trino.spi.type.BigintType.BIGINT;

import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import dev.sluice.datafile.sort.ExternalSorter;
import dev.sluice.datafile.sort.PageRuns;
import dev.sluice.datafile.sort.SortKey;
import dev.sluice.datafile.sort.SortSettings;
import dev.sluice.datafile.write.Partitioner.Part;
import dev.sluice.log.lists.MoreLists;
import io.trino.spi.Page;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** The rows of partitions for whose files there is no memory or no place yet. They wait in a sorter, and so if need be on disk. */
final class HeldRows {
    private final int[] channels;
    private final ExternalSorter sorter;
    /** Each row carries its partition's number in a last channel. */
    private final BiMap<Map<String, String>, Long> partitions = HashBiMap.create();

    private long spilledBefore;

    HeldRows(List<Type> storedTypes, SortSettings settings) {
        this.channels = IntStream.range(0, storedTypes.size()).toArray();
        this.sorter = new ExternalSorter(
                MoreLists.append(storedTypes, BIGINT), List.of(SortKey.ascending(channels.length)), settings);
    }

    /** Takes some parts of a page. They stay together, since a page for each would cost more than its values. */
    void add(Page stored, List<Part> parts) {
        int[] positions = parts.stream()
                .flatMapToInt(part -> Arrays.stream(part.positions()))
                .toArray();
        long[] numbers = new long[positions.length];
        int start = 0;
        for (Part part : parts) {
            partitions.putIfAbsent(part.partitionValues(), (long) partitions.size());
            Arrays.fill(numbers, start, start + part.positions().length, partitions.get(part.partitionValues()));
            start += part.positions().length;
        }
        sorter.add(stored.copyPositions(positions, 0, positions.length)
                .appendColumn(new LongArrayBlock(numbers.length, Optional.empty(), numbers)));
    }

    boolean has(Map<String, String> partitionValues) {
        return partitions.containsKey(partitionValues);
    }

    boolean isEmpty() {
        return partitions.isEmpty();
    }

    /** What the average partition has on disk. */
    long spilledBytesPerPartition() {
        return (sorter.spilledBytes() - spilledBefore) / Math.max(1, partitions.size());
    }

    /** Passes on one partition after another, each in the order in which its rows came. None is held afterwards. */
    void drain(BiConsumer<Map<String, String>, Page> consumer) {
        sorter.sorted()
                .forEachRemaining(page -> PageRuns.forEach(
                        page,
                        channels.length,
                        (rows, number) ->
                                consumer.accept(partitions.inverse().get(number), rows.getColumns(channels))));
        clear();
    }

    void clear() {
        partitions.clear();
        spilledBefore = sorter.spilledBytes();
        sorter.close();
    }

    long retainedBytes() {
        return sorter.retainedBytes();
    }
}
