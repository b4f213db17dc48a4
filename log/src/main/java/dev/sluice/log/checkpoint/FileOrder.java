package dev.sluice.log.checkpoint;

import static dev.sluice.log.lists.MoreLists.countWhile;

import com.google.common.collect.Comparators;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.bounds.End;
import dev.sluice.log.bounds.OrderKey;
import dev.sluice.log.files.DecodeBudget;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.pruning.ColumnFacts;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.IndexedColumns;
import dev.sluice.log.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Cuts a table's files into ranges, each of which becomes a row group that most filters can skip. Files go by their
 * partition values, and then by the minimum of the column on which they overlap least.
 *
 * @param starts where each range but the first starts
 */
record FileOrder(List<FileColumn> columns, List<List<OrderKey>> starts) {
    /** Each row group adds to a footer that every reader must parse. */
    private static final int MAX_RANGES = 64;

    private static final int MIN_FILES_PER_RANGE = 2 * FileChunk.TARGET_FILES;
    private static final int KEYS_PER_RANGE = 64;
    private static final int SAMPLED_CHUNKS = 8;
    private static final int SAMPLED_FILES_PER_CHUNK = 64;
    private static final Comparator<Iterable<OrderKey>> BY_KEYS =
            Comparators.lexicographical(Comparator.<OrderKey>naturalOrder());

    /** Empty for a table with too few files, or with nothing to tell them apart by. */
    static Optional<FileOrder> of(Snapshot snapshot, long files) {
        int ranges = (int) Math.min(MAX_RANGES, files / MIN_FILES_PER_RANGE);
        if (ranges < 2) {
            return Optional.empty();
        }
        List<FileColumn> columns = Stream.<FileColumn>concat(
                        snapshot.schema().partitionColumns().stream()
                                .map(column -> new FileColumn.Partition(
                                        snapshot.schema().ref(column))),
                        leastOverlapping(snapshot, files).stream().map(FileColumn.Data::new))
                .toList();
        if (columns.isEmpty()) {
            return Optional.empty();
        }
        long step = files / ((long) ranges * KEYS_PER_RANGE);
        Queue<List<OrderKey>> sample = new ConcurrentLinkedQueue<>();
        snapshot.scanAll(chunk -> {
            IntFunction<List<OrderKey>> keys = keys(columns, chunk);
            chunk.live().stream()
                    .filter(file -> (chunk.files().pathHash(file) >>> 1) % step == 0)
                    .forEach(file -> sample.add(keys.apply(file)));
        });
        List<List<OrderKey>> sorted = sample.stream().sorted(BY_KEYS).toList();
        List<List<OrderKey>> starts = IntStream.range(1, sorted.isEmpty() ? 0 : ranges)
                .mapToObj(range -> sorted.get(range * sorted.size() / ranges))
                .distinct()
                .toList();
        return Optional.of(new FileOrder(columns, starts));
    }

    private static Optional<ColumnRef> leastOverlapping(Snapshot snapshot, long files) {
        List<AddFile> sample = Collections.synchronizedList(new ArrayList<>());
        long step = snapshot.isCostlyToScan() ? 1 : Math.max(1, files / FileChunk.TARGET_FILES / SAMPLED_CHUNKS);
        AtomicLong chunks = new AtomicLong();
        snapshot.sample(FilePruner.allFiles(snapshot.storage()), (selection, _) -> {
            if (chunks.getAndIncrement() % step == 0) {
                int gap = Math.max(1, selection.count() / SAMPLED_FILES_PER_CHUNK);
                sample.addAll(selection.positions().stream()
                        .filter(file -> file % gap == 0)
                        .mapToObj(selection.chunk().files().actions())
                        .toList());
            }
        });
        List<ColumnRef> columns =
                IndexedColumns.select(
                                snapshot.schema(), snapshot.header().metadata().configuration(), Set.of())
                        .stream()
                        .filter(column -> IndexedColumns.hasBounds(column.type()))
                        .toList();
        if (sample.isEmpty()) {
            return Optional.empty();
        }
        List<ColumnBounds> bounds = new FileChunk(sample).dataBounds(columns, DecodeBudget.none());
        long[] overlaps = bounds.stream().mapToLong(FileOrder::countOverlaps).toArray();
        return IntStream.range(0, columns.size())
                .filter(column -> overlaps[column] < (long) sample.size() * sample.size() / 4)
                .boxed()
                .min(Comparator.comparingLong(column -> overlaps[column]))
                .map(columns::get);
    }

    /** How often one file's range holds another's minimum. */
    private static long countOverlaps(ColumnBounds bounds) {
        List<OrderKey> lows = IntStream.range(0, bounds.summary())
                .mapToObj(file -> bounds.key(file, End.LOW))
                .sorted()
                .toList();
        return IntStream.range(0, bounds.summary())
                .mapToLong(file -> countWhile(lows, low -> low.compareTo(bounds.key(file, End.HIGH)) <= 0)
                        - countWhile(lows, low -> low.compareTo(bounds.key(file, End.LOW)) < 0))
                .sum();
    }

    /** A file without a value has the lowest key, so all such files, which no footer can rule out, lie together. */
    private static IntFunction<List<OrderKey>> keys(List<FileColumn> columns, LiveChunk chunk) {
        List<ColumnFacts> facts = ColumnFacts.of(chunk, columns);
        return file -> {
            OrderKey[] key = new OrderKey[facts.size()];
            Arrays.setAll(key, column -> facts.get(column).outer(file, End.LOW));
            return List.of(key);
        };
    }

    int rangeCount() {
        return starts.size() + 1;
    }

    /** The range of each of a chunk's positions. */
    IntUnaryOperator rangesIn(LiveChunk chunk) {
        IntFunction<List<OrderKey>> keys = keys(columns, chunk);
        return file -> {
            List<OrderKey> key = keys.apply(file);
            return countWhile(starts, start -> BY_KEYS.compare(start, key) <= 0);
        };
    }
}
