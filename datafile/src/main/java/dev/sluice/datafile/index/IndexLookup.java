package dev.sluice.datafile.index;

import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.error.Failures;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.schema.ColumnRef;
import io.airlift.log.Logger;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/** One scan's use of a table's indexes: at most one listing, whatever filters follow. Thread-safe. */
public final class IndexLookup {
    private static final Logger LOG = Logger.get(IndexLookup.class);

    private final Indexes indexes;
    private final SegmentStore store;
    private final List<IndexDefinition> definitions;
    private final Map<IndexDefinition, IndexView> views = new HashMap<>();
    private final LongAdder segmentsRead = new LongAdder();
    private @Nullable List<SegmentFile> listed;

    IndexLookup(Indexes indexes, SegmentStore store, List<IndexDefinition> definitions) {
        this.indexes = indexes;
        this.store = store;
        this.definitions = definitions;
    }

    /** A file may hold doubles that were indexed as floats, while the column still had that type. */
    private static Domain withNearestFloats(Domain domain) {
        List<Range> rounded = domain.getValues().getRanges().getOrderedRanges().stream()
                .map(range -> Range.range(
                        domain.getType(),
                        nearestFloat(range.getLowValue().orElse(Double.NEGATIVE_INFINITY)),
                        true,
                        nearestFloat(range.getHighValue().orElse(Double.POSITIVE_INFINITY)),
                        true))
                .toList();
        return domain.union(Domain.create(ValueSet.copyOfRanges(domain.getType(), rounded), false));
    }

    private static double nearestFloat(Object value) {
        return ((Double) value).floatValue();
    }

    /** @param predicate in the Trino types that the catalog shows */
    public IndexFilter filter(TupleDomain<FileColumn> predicate) {
        List<IndexSearch> searches = new ArrayList<>();
        for (IndexDefinition index : definitions) {
            predicate.getDomains().orElse(Map.of()).forEach((column, domain) -> {
                if (column instanceof FileColumn.Data(ColumnRef data)
                        && data.path().equals(index.column().path())
                        && data.type().equals(index.column().type())) {
                    Probe.of(index, data.widenedFromFloat() ? withNearestFloats(domain) : domain)
                            .ifPresent(probe -> searches.add(new IndexSearch(this, index, probe)));
                }
            });
        }
        return new IndexFilter(searches);
    }

    public long segmentsRead() {
        return segmentsRead.sum();
    }

    /** The listing and the reads, whether storage or the cache answered them. */
    public long requests() {
        return store.requests();
    }

    public long bytesRead() {
        return store.bytesRead();
    }

    synchronized IndexView view(IndexDefinition index) {
        return views.computeIfAbsent(index, _ -> {
            try {
                if (listed == null) {
                    listed = store.list();
                }
                return indexes.viewForQuery(store, index, listed);
            } catch (RuntimeException e) {
                LOG.warn("A scan goes without an index in %s: %s", store.folder(), Failures.reason(e));
                return IndexView.EMPTY;
            }
        });
    }

    /** The slots that may match, or nothing if the segment cannot tell. */
    Optional<BitSet> read(Segment segment, Probe probe, BitSet blocks) {
        segmentsRead.increment();
        try {
            return Optional.of(probe.matches(segment, store.blocks(segment, blocks)));
        } catch (RuntimeException e) {
            if (!Failures.isMissing(e)) {
                LOG.warn(
                        "A scan goes without the index segment %s: %s",
                        segment.file().location(), Failures.reason(e));
            }
            return Optional.empty();
        }
    }

    Parallel parallel() {
        return indexes.parallel();
    }
}
