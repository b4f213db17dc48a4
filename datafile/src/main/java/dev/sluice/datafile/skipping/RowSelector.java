package dev.sluice.datafile.skipping;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import dev.sluice.datafile.column.ColumnResolver;
import dev.sluice.datafile.footer.FileField;
import dev.sluice.datafile.path.ShreddedPath;
import dev.sluice.log.parquet.FileSeal;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.TypeMapping;
import io.airlift.log.Logger;
import io.airlift.slice.Slice;
import io.trino.parquet.BloomFilterStore;
import io.trino.parquet.DiskRange;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.PrimitiveField;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.parquet.metadata.PrunedBlockMetadata;
import io.trino.parquet.reader.RowGroupInfo;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/** Rules out row groups and pages in which no row can match: by statistics, Bloom filters, dictionaries and the page index. */
public final class RowSelector {
    private static final Logger LOG = Logger.get(RowSelector.class);
    private static final int MAX_DICTIONARIES_AHEAD = 64;

    private final ParquetDataSource source;
    private final Optional<FileSeal> seal;
    private final ParquetReaderOptions options;
    private final int rangeExpansionLimit;
    private final List<LeafFilter> filters = new ArrayList<>();
    private final IdentityHashMap<LeafFilter, ShreddedPath> variantPaths = new IdentityHashMap<>();
    private final boolean matchesNothing;

    public RowSelector(
            ParquetDataSource source,
            Optional<FileSeal> seal,
            ColumnResolver columns,
            TupleDomain<ColumnRef> predicate,
            TypeMapping types,
            ParquetReaderOptions options,
            int rangeExpansionLimit) {
        this.source = source;
        this.seal = seal;
        this.options = options;
        this.rangeExpansionLimit = rangeExpansionLimit;
        boolean impossible = predicate.isNone();
        for (Map.Entry<ColumnRef, Domain> entry :
                predicate.getDomains().orElse(Map.of()).entrySet()) {
            Optional<List<FileField>> route = columns.locate(entry.getKey().withoutVariantPath());
            Optional<FileField> field = route.map(List::getLast);
            if (field.isEmpty()) {
                impossible |= !entry.getValue().isNullAllowed();
            } else if (entry.getKey().variantPath().isPresent()) {
                addCast(
                        new ShreddedPath(
                                route.get(), entry.getKey().variantPath().get()),
                        entry.getValue(),
                        types);
            } else if (!options.isIgnoreStatistics()) {
                columns.readLeaf(field.get(), entry.getKey().type())
                        .ifPresent(
                                read -> filters.add(new LeafFilter(field.get().descriptor(), read, entry.getValue())));
            }
        }
        this.matchesNothing = impossible;
    }

    private void addCast(ShreddedPath path, Domain domain, TypeMapping types) {
        path.castLeaf(types).filter(_ -> !options.isIgnoreStatistics()).ifPresent(leaf -> {
            LeafFilter filter = new LeafFilter(leaf.column(), leaf.read(), domain);
            filters.add(filter);
            variantPaths.put(filter, path);
        });
    }

    /** A typed leaf of a variant says nothing of a row group in which the path has other values too. */
    private List<LeafFilter> filtersOf(BlockMetadata rowGroup) {
        return variantPaths.isEmpty()
                ? filters
                : filters.stream()
                        .filter(filter -> !variantPaths.containsKey(filter)
                                || variantPaths.get(filter).isWhollyTyped(rowGroup))
                        .toList();
    }

    public RowSelection select(List<BlockMetadata> rowGroups, List<PrimitiveField> leaves) throws IOException {
        Map<List<String>, ColumnDescriptor> descriptors = new HashMap<>();
        leaves.forEach(leaf -> descriptors.put(List.of(leaf.getDescriptor().getPath()), leaf.getDescriptor()));
        PageFilter pageFilter = new PageFilter(
                filters,
                leaves.stream()
                        .map(leaf -> ColumnPath.get(leaf.getDescriptor().getPath()))
                        .collect(toImmutableSet()));

        List<RowGroupInfo> selected = new ArrayList<>();
        List<RowRun> rows = new ArrayList<>();
        for (BlockMetadata rowGroup : rowGroups) {
            Optional<List<LeafFilter>> undecided = matchesNothing ? Optional.empty() : undecidedFilters(rowGroup);
            if (undecided.isEmpty()) {
                continue;
            }
            Optional<PageFilter.Selection> pages = options.isUseColumnIndex()
                    ? unlessDamaged(() -> pageFilter.select(source, rowGroup, undecided.get()))
                    : Optional.empty();
            long offset = rowGroup.fileRowCountOffset();
            List<RowRun> runs = pages.map(selection -> selection.rows().getRanges().stream()
                            .map(range -> new RowRun(offset + range.from, range.to - range.from + 1))
                            .toList())
                    .orElse(List.of(new RowRun(offset, rowGroup.rowCount())));
            if (!runs.isEmpty()) {
                rows.addAll(runs);
                selected.add(new RowGroupInfo(
                        PrunedBlockMetadata.createPrunedColumnsMetadata(rowGroup, source.getId(), descriptors),
                        offset,
                        pages.map(PageFilter.Selection::index)));
            }
        }
        return new RowSelection(selected, pageFilter, rows);
    }

    /** The first dictionaries that {@link #select} is likely to look at, for a source that can fetch them side by side. */
    public List<DiskRange> dictionariesToRead(List<BlockMetadata> rowGroups) {
        return rowGroups.stream()
                .filter(rowGroup -> !matchesNothing
                        && filtersOf(rowGroup).stream()
                                .noneMatch(filter -> byStatistics(filter, chunk(rowGroup, filter)) == Verdict.NO_ROW))
                .flatMap(rowGroup -> filtersOf(rowGroup).stream().flatMap(filter -> {
                    ColumnChunkMetadata chunk = chunk(rowGroup, filter);
                    return byStatistics(filter, chunk) == Verdict.SOME_ROWS
                                    && valuesDecide(filter, chunk)
                                    && isWorthItsDictionary(filter, chunk)
                            ? Dictionaries.locate(chunk).stream()
                            : Stream.empty();
                }))
                .limit(MAX_DICTIONARIES_AHEAD)
                .toList();
    }

    /** The filters that may still rule pages out; empty if the whole row group is ruled out. */
    private Optional<List<LeafFilter>> undecidedFilters(BlockMetadata rowGroup) {
        List<LeafFilter> undecided = new ArrayList<>();
        for (LeafFilter filter : filtersOf(rowGroup)) {
            Verdict verdict = byStatistics(filter, chunk(rowGroup, filter));
            if (verdict == Verdict.NO_ROW) {
                return Optional.empty();
            }
            if (verdict == Verdict.SOME_ROWS) {
                undecided.add(filter);
            }
        }
        // These cost a request each, so they come after all that the footer can tell.
        return undecided.stream().allMatch(filter -> mayHoldValue(filter, rowGroup))
                ? Optional.of(undecided)
                : Optional.empty();
    }

    private static Verdict byStatistics(LeafFilter filter, ColumnChunkMetadata chunk) {
        Statistics<?> statistics = chunk.getStatistics();
        boolean nullAllowed = filter.domain().isNullAllowed();
        if (!statistics.hasNonNullValue()
                && filter.column().getMaxDefinitionLevel() > 0
                && statistics.getNumNulls() == chunk.getValueCount()) {
            return nullAllowed ? Verdict.ALL_ROWS : Verdict.NO_ROW;
        }
        boolean bounded = statistics.hasNonNullValue();
        boolean valuesMayMatch = bounded
                ? filter.mayMatch(statistics.genericGetMin(), statistics.genericGetMax())
                : !filter.domain().getValues().isNone();
        if (!valuesMayMatch) {
            return nullAllowed && mayHaveNull(filter, chunk) ? Verdict.SOME_ROWS : Verdict.NO_ROW;
        }
        boolean valuesMatch = !filter.restrictsValues()
                || (bounded && filter.matchesAll(statistics.genericGetMin(), statistics.genericGetMax()));
        return valuesMatch && (nullAllowed || statistics.getNumNulls() <= 0) ? Verdict.ALL_ROWS : Verdict.SOME_ROWS;
    }

    private boolean mayHoldValue(LeafFilter filter, BlockMetadata rowGroup) {
        ColumnChunkMetadata chunk = chunk(rowGroup, filter);
        if (!valuesDecide(filter, chunk)) {
            return true;
        }
        if (options.useBloomFilter() && BloomFilterStore.hasBloomFilter(chunk)) {
            Optional<Boolean> found = BloomProbes.of(filter, rangeExpansionLimit)
                    .flatMap(probes -> unlessDamaged(() ->
                            BloomFilters.read(source, seal, rowGroup, chunk).map(probes::mayBeIn)));
            if (!found.orElse(true)) {
                return false;
            }
        }
        return !isWorthItsDictionary(filter, chunk)
                || unlessDamaged(() -> Dictionaries.read(source, seal, filter.column(), chunk)
                                .map(filter::mayMatchAny))
                        .orElse(true);
    }

    /** A range of numbers or times that passes the bounds seldom falls between two values, and the look costs a round trip. */
    private static boolean isWorthItsDictionary(LeafFilter filter, ColumnChunkMetadata chunk) {
        return filter.domain().getValues().isDiscreteSet()
                || filter.domain().getType().getJavaType() == Slice.class
                || !chunk.getStatistics().hasNonNullValue();
    }

    private static boolean valuesDecide(LeafFilter filter, ColumnChunkMetadata chunk) {
        return filter.restrictsValues() && !(filter.domain().isNullAllowed() && mayHaveNull(filter, chunk));
    }

    private static boolean mayHaveNull(LeafFilter filter, ColumnChunkMetadata chunk) {
        return filter.column().getMaxDefinitionLevel() > 0
                && (!filter.countsAllNulls() || chunk.getStatistics().getNumNulls() != 0);
    }

    private static ColumnChunkMetadata chunk(BlockMetadata rowGroup, LeafFilter filter) {
        ColumnPath path = filter.path();
        return rowGroup.columns().stream()
                .filter(chunk -> chunk.getPath().equals(path))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("a row group lacks the column " + path.toDotString()));
    }

    /** An index that cannot be read only loses its skipping. If the rows are damaged too, reading them says so. */
    private <T> Optional<T> unlessDamaged(Callable<Optional<T>> lookup) {
        try {
            return lookup.call();
        } catch (Exception e) {
            LOG.debug(e, "Ignoring an unreadable index of %s", source.getId());
            return Optional.empty();
        }
    }

    /** Only NO_ROW must be certain. ALL_ROWS merely saves the look at finer indexes. */
    private enum Verdict {
        NO_ROW,
        SOME_ROWS,
        ALL_ROWS
    }
}
