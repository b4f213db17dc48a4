package dev.sluice.log.files;

import static com.google.common.base.Preconditions.checkArgument;
import static io.airlift.slice.SizeOf.sizeOf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import dev.sluice.log.action.ActionParser;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.bounds.StatisticsDecoder;
import dev.sluice.log.column.ByteStrings;
import dev.sluice.log.column.ColumnBytes;
import dev.sluice.log.column.Numbers;
import dev.sluice.log.column.PackedStrings;
import dev.sluice.log.column.SimilarStrings;
import dev.sluice.log.error.Failures;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.PartitionValues;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import jakarta.annotation.Nullable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A few thousand {@code add} actions in columns. Immutable, but for the bounds that it decodes on first use. */
public final class FileChunk {
    public static final int TARGET_FILES = 4096;

    private static final long ABSENT = -1;
    /** The chunk itself and the small objects that each of its columns brings. */
    private static final long FIXED_BYTES = 512;

    private final int count;
    private final SimilarStrings paths;
    private final long[] pathHashes;
    private final Numbers sizes;
    private final Numbers modificationTimes;
    private final Numbers rowCounts;
    private final Numbers baseRowIds;
    private final Numbers commitVersions;
    private final PartitionDictionary partitions;
    private final DeletionVectorColumn deletionVectors;
    private final PackedStrings statistics;
    private final PackedStrings labels;
    private final BoundsShelf shelf;
    private final Map<BoundsKey, ColumnBounds> decoded = new ConcurrentHashMap<>();

    public FileChunk(List<AddFile> files) {
        checkArgument(!files.isEmpty(), "a chunk needs a file");
        count = files.size();
        paths = new SimilarStrings(Lists.transform(files, AddFile::path));
        pathHashes =
                files.stream().mapToLong(file -> FileKeys.pathHash(file.path())).toArray();
        sizes = Numbers.of(files, AddFile::size);
        modificationTimes = Numbers.of(files, AddFile::modificationTime);
        rowCounts = Numbers.of(
                files,
                file -> file.stats().map(StatisticsDecoder::rowCount).orElse(StatisticsDecoder.UNKNOWN_ROW_COUNT));
        baseRowIds = Numbers.of(files, file -> file.baseRowId().orElse(ABSENT));
        commitVersions =
                Numbers.of(files, file -> file.defaultRowCommitVersion().orElse(ABSENT));
        partitions = new PartitionDictionary(files);
        deletionVectors = new DeletionVectorColumn(files);
        statistics =
                new PackedStrings(ByteStrings.ofText(files, file -> file.stats().orElse("")));
        labels = new PackedStrings(ByteStrings.ofText(files, FileChunk::labelsOf));
        shelf = BoundsShelf.NONE;
    }

    /** Reads what {@link #writeTo} wrote. */
    public FileChunk(SliceInput input, BoundsShelf shelf) {
        this.shelf = shelf;
        pathHashes = ColumnBytes.readLongs(input);
        count = pathHashes.length;
        paths = new SimilarStrings(input);
        sizes = Numbers.readFrom(input);
        modificationTimes = Numbers.readFrom(input);
        rowCounts = Numbers.readFrom(input);
        baseRowIds = Numbers.readFrom(input);
        commitVersions = Numbers.readFrom(input);
        partitions = new PartitionDictionary(input);
        deletionVectors = new DeletionVectorColumn(input);
        statistics = new PackedStrings(input);
        labels = new PackedStrings(input);
    }

    public void writeTo(SliceOutput output) {
        writePathHashes(output);
        paths.writeTo(output);
        sizes.writeTo(output);
        modificationTimes.writeTo(output);
        rowCounts.writeTo(output);
        baseRowIds.writeTo(output);
        commitVersions.writeTo(output);
        partitions.writeTo(output);
        deletionVectors.writeTo(output);
        statistics.writeTo(output);
        labels.writeTo(output);
    }

    public void writePathHashes(SliceOutput output) {
        ColumnBytes.write(output, pathHashes);
    }

    public int count() {
        return count;
    }

    public String path(int position) {
        return paths.text(position);
    }

    public long pathHash(int position) {
        return pathHashes[position];
    }

    /** Whether a file's path is among keys that have no deletion vectors. */
    public boolean isAmong(FileKeys keys, int position) {
        return keys.mayContain(pathHash(position)) && keys.contains(path(position), Optional.empty());
    }

    public long size(int position) {
        return sizes.get(position);
    }

    public long modificationTime(int position) {
        return modificationTimes.get(position);
    }

    /** The physical count, deleted rows included. */
    public OptionalLong rowCount(int position) {
        return optional(rowCounts.get(position));
    }

    /** The rows that a scan returns; empty if the log does not count them, or contradicts itself. */
    public OptionalLong liveRowCount(int position) {
        long rows = rowCounts.get(position);
        long deleted = deletedRowCount(position);
        return deleted >= 0 && rows >= deleted ? OptionalLong.of(rows - deleted) : OptionalLong.empty();
    }

    public long deletedRowCount(int position) {
        return deletionVectors.cardinality(position);
    }

    public Optional<DeletionVectorDescriptor> deletionVector(int position) {
        return deletionVectors.get(position);
    }

    public PartitionDictionary partitions() {
        return partitions;
    }

    public Map<String, String> partitionValues(int position) {
        return partitions.values(partitions.partitionOf(position));
    }

    /** The action that takes a file's rows out of the table. It unpacks no statistics. */
    public RemoveFile removal(int position, long deletionTimestamp) {
        return new RemoveFile(
                path(position),
                OptionalLong.of(deletionTimestamp),
                true,
                Optional.of(partitionValues(position)),
                OptionalLong.of(size(position)),
                deletionVector(position),
                optional(baseRowIds.get(position)),
                optional(commitVersions.get(position)));
    }

    /** Unpacks what is seldom needed, once, and gives whole actions by position. */
    public IntFunction<AddFile> actions() {
        ByteStrings allStatistics = statistics.unpack();
        ByteStrings allLabels = labels.unpack();
        return position -> {
            JsonNode label = parseLabels(allLabels, position);
            return new AddFile(
                    path(position),
                    partitionValues(position),
                    size(position),
                    modificationTime(position),
                    false,
                    Optional.of(allStatistics.text(position)).filter(text -> !text.isEmpty()),
                    ActionParser.textMap(label.path("tags")),
                    deletionVector(position),
                    optional(baseRowIds.get(position)),
                    optional(commitVersions.get(position)),
                    Optional.ofNullable(label.path("provider").textValue()));
        };
    }

    /** The bounds of data columns by file, decoding those that are new in one pass. */
    public List<ColumnBounds> dataBounds(List<ColumnRef> columns, DecodeBudget budget) {
        Map<BoundsKey, ColumnBounds> found = new HashMap<>();
        if (!findAll(columns, found).isEmpty()) {
            // Two queries that want the same column wait for one decoding.
            synchronized (this) {
                for (ColumnRef column : findAll(columns, found)) {
                    BoundsKey key = BoundsKey.data(column);
                    shelf.find(column).ifPresent(bounds -> found.put(key, remember(key, bounds, budget)));
                }
                List<ColumnRef> missing = findAll(columns, found);
                List<ColumnBounds> bounds = missing.isEmpty()
                        ? List.of()
                        : StatisticsDecoder.decode(missing, statistics.unpack(), rowCounts, count);
                for (int index = 0; index < missing.size(); index++) {
                    BoundsKey key = BoundsKey.data(missing.get(index));
                    found.put(key, remember(key, bounds.get(index), budget));
                    shelf.keep(missing.get(index), bounds.get(index));
                }
            }
        }
        return columns.stream().map(column -> found.get(BoundsKey.data(column))).toList();
    }

    private List<ColumnRef> findAll(List<ColumnRef> columns, Map<BoundsKey, ColumnBounds> found) {
        return columns.stream()
                .filter(column -> found.computeIfAbsent(BoundsKey.data(column), decoded::get) == null)
                .toList();
    }

    /** For each data column, bounds whose only position is their summary. Only those are kept, so they cost next to nothing. */
    public List<ColumnBounds> dataSummaries(List<ColumnRef> columns, DecodeBudget budget) {
        Map<ColumnRef, ColumnBounds> found = new HashMap<>();
        List<ColumnRef> missing = columns.stream()
                .filter(column -> found.computeIfAbsent(column, _ -> decoded.get(BoundsKey.summary(column))) == null)
                .toList();
        Iterator<ColumnBounds> whole = dataBounds(missing, DecodeBudget.none()).iterator();
        missing.forEach(column -> found.put(
                column, remember(BoundsKey.summary(column), whole.next().onlySummary(), budget)));
        return columns.stream().map(found::get).toList();
    }

    /** The values of a partition column, by position in {@link #partitions()}. */
    public ColumnBounds partitionBounds(ColumnRef column, DecodeBudget budget) {
        BoundsKey key = new BoundsKey(column.physicalPath(), column.type(), false, false, Scope.PARTITIONS);
        ColumnBounds known = decoded.get(key);
        return known != null
                ? known
                : remember(
                        key,
                        ColumnBounds.exact(
                                column.type(), partitions.count(), partition -> partitionValue(column, partition)),
                        budget);
    }

    /** The values of a partition column, by file. */
    public ColumnBounds partitionBoundsByFile(ColumnRef column) {
        List<Object> values = IntStream.range(0, partitions.count())
                .mapToObj(partition -> partitionValue(column, partition))
                .toList();
        return ColumnBounds.exact(column.type(), count, file -> values.get(partitions.partitionOf(file)));
    }

    public @Nullable Object partitionValue(ColumnRef column, int partition) {
        return PartitionValues.of(column, partitions.values(partition), path(partitions.firstFileOf(partition)));
    }

    private ColumnBounds remember(BoundsKey key, ColumnBounds bounds, DecodeBudget budget) {
        if (budget.tryKeep(bounds.retainedBytes())) {
            decoded.put(key, bounds);
        }
        return bounds;
    }

    /** Frees what can be decoded again. */
    public void dropDecodedBounds() {
        decoded.clear();
    }

    public long retainedBytes() {
        return FIXED_BYTES
                + paths.retainedBytes()
                + sizeOf(pathHashes)
                + sizes.retainedBytes()
                + modificationTimes.retainedBytes()
                + rowCounts.retainedBytes()
                + baseRowIds.retainedBytes()
                + commitVersions.retainedBytes()
                + partitions.retainedBytes()
                + deletionVectors.retainedBytes()
                + statistics.retainedBytes()
                + labels.retainedBytes()
                + decodedBytes();
    }

    public long decodedBytes() {
        return decoded.values().stream().mapToLong(ColumnBounds::retainedBytes).sum();
    }

    private static String labelsOf(AddFile file) {
        if (file.tags().isEmpty() && file.clusteringProvider().isEmpty()) {
            return "";
        }
        ObjectNode label =
                LogJson.newObject().put("provider", file.clusteringProvider().orElse(null));
        file.tags().forEach(label.putObject("tags")::put);
        return label.toString();
    }

    private static JsonNode parseLabels(ByteStrings labels, int position) {
        return labels.length(position) == 0
                ? MissingNode.getInstance()
                : Failures.unchecked(() -> LogJson.MAPPER.readTree(labels.text(position)));
    }

    private static OptionalLong optional(long value) {
        return value == ABSENT ? OptionalLong.empty() : OptionalLong.of(value);
    }

    /** Without the display name, so that a rename keeps the bounds; with the type, so that a widening does not. */
    private record BoundsKey(
            List<String> physicalPath,
            DeltaType type,
            boolean widenedFromFloat,
            boolean nullCountShadowed,
            Scope scope) {
        static BoundsKey data(ColumnRef column) {
            return of(column, Scope.FILES);
        }

        static BoundsKey summary(ColumnRef column) {
            return of(column, Scope.CHUNK);
        }

        private static BoundsKey of(ColumnRef column, Scope scope) {
            return new BoundsKey(
                    column.physicalPath(), column.type(), column.widenedFromFloat(), column.nullCountShadowed(), scope);
        }
    }

    private enum Scope {
        FILES,
        PARTITIONS,
        CHUNK
    }
}
