package dev.sluice.log.pruning;

import static io.airlift.slice.Slices.utf8Slice;

import com.google.common.collect.Streams;
import com.google.common.math.LongMath;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.bounds.OrderKeys;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.files.PartitionDictionary;
import dev.sluice.log.lists.MoreLists;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.storage.TableStorage;
import io.trino.spi.predicate.TupleDomain;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The one pruning function: it gives each file a {@link Verdict}. What is unknown never prunes. Thread-safe. */
public final class FilePruner {
    private final TableStorage storage;
    private final TupleDomain<FileColumn> predicate;
    private final Optional<PartitionPredicate> partitionPredicate;
    private final Map<ColumnRef, DomainTest> partitionTests = new LinkedHashMap<>();
    private final Map<FileColumn.Attribute, DomainTest> attributeTests = new EnumMap<>(FileColumn.Attribute.class);
    private final Map<ColumnRef, DomainTest> dataTests = new LinkedHashMap<>();

    private final List<List<FilePruner>> choices;

    /** @param predicate in the Trino types that the catalog shows */
    public FilePruner(
            TableStorage storage, TupleDomain<FileColumn> predicate, Optional<PartitionPredicate> partitionPredicate) {
        this(storage, predicate, partitionPredicate, List.of());
    }

    public FilePruner(TableStorage storage, TupleDomain<FileColumn> predicate) {
        this(storage, predicate, Optional.empty());
    }

    private FilePruner(
            TableStorage storage,
            TupleDomain<FileColumn> predicate,
            Optional<PartitionPredicate> partitionPredicate,
            List<List<FilePruner>> choices) {
        this.storage = storage;
        this.predicate = predicate;
        this.choices = choices;
        this.partitionPredicate = partitionPredicate;
        predicate.getDomains().orElse(Map.of()).forEach((column, domain) -> {
            switch (column) {
                case FileColumn.Data(ColumnRef data) -> dataTests.put(data, new DomainTest(data.type(), domain, false));
                case FileColumn.Partition(ColumnRef partition) ->
                    partitionTests.put(partition, new DomainTest(partition.type(), domain, true));
                case FileColumn.Attribute attribute ->
                    attributeTests.put(attribute, new DomainTest(typeOf(attribute), domain, true));
            }
        });
    }

    public static FilePruner allFiles(TableStorage storage) {
        return new FilePruner(storage, TupleDomain.all());
    }

    /** Also prunes the files that none of the alternatives can match. They may be looser than the condition they stand for. */
    public FilePruner andAnyOf(List<TupleDomain<FileColumn>> alternatives) {
        List<FilePruner> choice = alternatives.stream()
                .map(alternative -> new FilePruner(storage, alternative))
                .toList();
        return new FilePruner(storage, predicate, partitionPredicate, MoreLists.append(choices, choice));
    }

    public Verdict judge(AddFile file) {
        return select(new LiveChunk(new FileChunk(List.of(file)))).verdict(0);
    }

    public Selection select(LiveChunk chunk) {
        return select(chunk, chunk.live());
    }

    /** The cheap conditions go first, so that statistics are decoded only for chunks that still have a candidate. */
    public Selection select(LiveChunk chunk, BitSet candidates) {
        Selection selection = new Selection(chunk, candidates);
        if (predicate.isNone()) {
            selection.narrow(false, Verdict.NO_ROW, _ -> Verdict.NO_ROW);
            return selection;
        }
        PartitionDictionary partitions = chunk.files().partitions();
        partitionTests.forEach((column, test) -> {
            ColumnBounds values = chunk.partitionBounds(column);
            selection.narrow(
                    false,
                    test.judge(values, values.summary()),
                    file -> test.judge(values, partitions.partitionOf(file)));
        });
        partitionPredicate.ifPresent(condition -> {
            Verdict[] verdicts = new Verdict[partitions.count()];
            selection.narrow(
                    false,
                    Verdict.SOME_MAY,
                    file -> judgePartition(condition, chunk.files(), partitions.partitionOf(file), verdicts));
        });
        attributeTests.forEach((attribute, test) -> {
            BitSet open = selection.positions();
            ColumnBounds values = ColumnBounds.exact(
                    typeOf(attribute),
                    open.length(),
                    file -> open.get(file) ? valueOf(attribute, chunk.files(), file) : null);
            selection.narrow(false, Verdict.SOME_MAY, file -> test.judge(values, file));
        });
        if (!dataTests.isEmpty() && selection.count() > 0) {
            Iterator<ColumnBounds> allBounds =
                    chunk.dataBounds(List.copyOf(dataTests.keySet())).iterator();
            for (DomainTest test : dataTests.values()) {
                ColumnBounds bounds = allBounds.next();
                selection.narrow(true, test.judge(bounds, bounds.summary()), file -> test.judge(bounds, file));
            }
        }
        choices.forEach(choice -> narrowToAny(selection, choice));
        return selection;
    }

    private static void narrowToAny(Selection selection, List<FilePruner> choice) {
        List<ColumnRef> columns = choice.stream()
                .flatMap(pruner -> pruner.dataTests.keySet().stream())
                .distinct()
                .toList();
        if (selection.count() > 0) {
            // One pass over the statistics, rather than one for each alternative.
            selection.chunk().dataBounds(columns);
            BitSet possible = new BitSet();
            choice.forEach(pruner -> possible.or(
                    pruner.select(selection.chunk(), selection.positions()).positions()));
            selection.narrow(
                    !columns.isEmpty(),
                    Verdict.SOME_MAY,
                    file -> possible.get(file) ? Verdict.SOME_MAY : Verdict.NO_ROW);
        }
    }

    TupleDomain<FileColumn> domains() {
        return predicate;
    }

    boolean hasOnlyDomains() {
        return partitionPredicate.isEmpty() && choices.isEmpty();
    }

    Stream<FileColumn> rangeColumns() {
        return Streams.concat(
                partitionColumns().stream(),
                dataTests.entrySet().stream()
                        .filter(test -> test.getValue().needsOnlyRange())
                        .map(test -> new FileColumn.Data(test.getKey())),
                choices.stream()
                        .filter(choice -> choice.stream()
                                .allMatch(pruner ->
                                        pruner.rangeColumns().findAny().isPresent()))
                        .flatMap(List::stream)
                        .flatMap(FilePruner::rangeColumns));
    }

    private List<FileColumn> partitionColumns() {
        return Stream.concat(
                        partitionTests.keySet().stream(),
                        partitionPredicate.stream().flatMap(condition -> condition.columns().stream()))
                .distinct()
                .<FileColumn>map(FileColumn.Partition::new)
                .toList();
    }

    /** The tests of {@link #select}, as far as an outline allows them. */
    void screen(FileOutline outline, BitSet candidates) {
        if (predicate.isNone()) {
            candidates.clear();
        }
        if (!candidates.isEmpty()) {
            Map<FileColumn, ColumnBounds> values = outline.bounds(partitionColumns());
            partitionTests.forEach(
                    (column, test) -> screen(test, values.get(new FileColumn.Partition(column)), candidates));
            partitionPredicate.ifPresent(condition -> screen(condition, values, candidates));
        }
        if (!candidates.isEmpty()) {
            Map<FileColumn, ColumnBounds> bounds = outline.bounds(dataTests.keySet().stream()
                    .<FileColumn>map(FileColumn.Data::new)
                    .toList());
            dataTests.forEach((column, test) -> screen(test, bounds.get(new FileColumn.Data(column)), candidates));
        }
        for (List<FilePruner> choice : choices) {
            BitSet possible = new BitSet();
            for (FilePruner alternative : choice) {
                BitSet left = (BitSet) candidates.clone();
                alternative.screen(outline, left);
                possible.or(left);
            }
            candidates.and(possible);
        }
    }

    private static void screen(DomainTest test, @Nullable ColumnBounds bounds, BitSet candidates) {
        if (bounds == null) {
            return;
        }
        if (test.judge(bounds, bounds.summary()) == Verdict.NO_ROW) {
            candidates.clear();
        }
        for (int file = candidates.nextSetBit(0); file >= 0; file = candidates.nextSetBit(file + 1)) {
            if (test.judge(bounds, file) == Verdict.NO_ROW) {
                candidates.clear(file);
            }
        }
    }

    private static void screen(PartitionPredicate condition, Map<FileColumn, ColumnBounds> known, BitSet candidates) {
        List<ColumnBounds> columns = condition.columns().stream()
                .map(column -> known.get(new FileColumn.Partition(column)))
                .toList();
        // A key does not tell the two zeros apart.
        if (columns.stream().anyMatch(bounds -> bounds == null || OrderKeys.isFloatingPoint(bounds.type()))) {
            return;
        }
        Map<List<Object>, Boolean> verdicts = new HashMap<>();
        for (int file = candidates.nextSetBit(0); file >= 0; file = candidates.nextSetBit(file + 1)) {
            if (!soleValues(columns, file)
                    .map(values -> verdicts.computeIfAbsent(values, condition::mayMatch))
                    .orElse(true)) {
                candidates.clear(file);
            }
        }
    }

    /** Empty unless each column has one known value at the position, which may be NULL. */
    private static Optional<List<Object>> soleValues(List<ColumnBounds> columns, int position) {
        List<Object> values = new ArrayList<>();
        for (ColumnBounds bounds : columns) {
            Optional<Object> min = bounds.min(position);
            if (!bounds.isAllNull(position)
                    && (bounds.nullCount(position) != 0 || min.isEmpty() || !min.equals(bounds.max(position)))) {
                return Optional.empty();
            }
            values.add(min.orElse(null));
        }
        return Optional.of(values);
    }

    private static Verdict judgePartition(
            PartitionPredicate predicate, FileChunk files, int partition, Verdict[] known) {
        if (known[partition] == null) {
            List<Object> values = predicate.columns().stream()
                    .map(column -> files.partitionValue(column, partition))
                    .toList();
            known[partition] = predicate.mayMatch(values) ? Verdict.SOME_MAY : Verdict.NO_ROW;
        }
        return known[partition];
    }

    private static DeltaType typeOf(FileColumn.Attribute attribute) {
        return switch (attribute) {
            case PATH -> DeltaPrimitive.STRING;
            case SIZE -> DeltaPrimitive.LONG;
            case MODIFICATION_TIME -> DeltaPrimitive.TIMESTAMP;
        };
    }

    private Object valueOf(FileColumn.Attribute attribute, FileChunk files, int position) {
        return switch (attribute) {
            case PATH -> utf8Slice(storage.resolve(files.path(position)).toString());
            case SIZE -> files.size(position);
            case MODIFICATION_TIME -> LongMath.saturatedMultiply(files.modificationTime(position), 1000);
        };
    }
}
