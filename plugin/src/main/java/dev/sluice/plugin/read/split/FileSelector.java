package dev.sluice.plugin.read.split;

import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;

import com.google.common.collect.ImmutableMap;
import dev.sluice.datafile.index.IndexFilter;
import dev.sluice.datafile.index.IndexLookup;
import dev.sluice.datafile.index.IndexMatches;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.FirstFiles;
import dev.sluice.log.pruning.GeneratedPartitions;
import dev.sluice.log.pruning.Selection;
import dev.sluice.log.pruning.TopFiles;
import dev.sluice.log.pruning.Verdict;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.plugin.handle.RowLimit;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.read.split.ScanCounts.Count;
import io.trino.plugin.base.metrics.LongCount;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.metrics.Metrics;
import io.trino.spi.predicate.TupleDomain;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Every way in which one scan prunes files, from the cheapest to the dearest. */
final class FileSelector {
    private static final int FEW_FILES = 1_000;

    private final Snapshot snapshot;
    private final IndexLookup indexes;
    private final ScanCounts counts;
    private final Condition fixed;
    private final Optional<TopFiles> top;
    private final Optional<FirstFiles> first;
    private volatile Dynamic dynamic;

    private record Condition(Optional<FilePruner> byGeneratedColumns, FilePruner byLog, IndexFilter byIndexes) {}

    private record Dynamic(TupleDomain<ColumnHandle> predicate, Condition condition) {}

    /** @param predicate the part of the pruner's condition that is a domain for each column */
    FileSelector(
            Snapshot snapshot,
            IndexLookup indexes,
            FilePruner pruner,
            TupleDomain<FileColumn> predicate,
            Optional<RowLimit> limit,
            ScanCounts counts) {
        this.snapshot = snapshot;
        this.indexes = indexes;
        this.counts = counts;
        this.fixed = condition(predicate, pruner);
        this.top = limit.flatMap(wanted -> wanted.order()
                .map(key -> new TopFiles(
                        key.column().fileColumn(),
                        key.direction(),
                        wanted.rows(),
                        key.column().type().equals(TIMESTAMP_TZ_MILLIS))));
        this.first = limit.filter(wanted -> wanted.order().isEmpty()).map(wanted -> new FirstFiles(wanted.rows()));
        this.dynamic = dynamic(TupleDomain.all());
    }

    private Condition condition(TupleDomain<FileColumn> predicate, FilePruner pruner) {
        return new Condition(
                GeneratedPartitions.of(snapshot.schema(), predicate)
                        // Without the feature, an expression is a copy that no writer obeys.
                        .filter(_ -> snapshot.header().supports(TableFeature.GENERATED_COLUMNS))
                        .map(partitions ->
                                new FilePruner(snapshot.storage(), TupleDomain.all(), Optional.of(partitions))),
                pruner,
                indexes.filter(predicate));
    }

    private Dynamic dynamic(TupleDomain<ColumnHandle> predicate) {
        TupleDomain<FileColumn> domains = predicate.transformKeys(column -> ((SluiceColumn) column).fileColumn());
        return new Dynamic(predicate, condition(domains, new FilePruner(snapshot.storage(), domains)));
    }

    TupleDomain<ColumnHandle> dynamicPredicate() {
        return dynamic.predicate();
    }

    void setDynamicPredicate(TupleDomain<ColumnHandle> predicate) {
        if (!predicate.equals(dynamic.predicate())) {
            dynamic = dynamic(predicate);
        }
    }

    /** Passes on the chunks that have a candidate, from several threads. */
    void select(Runnable checkWanted, Consumer<Candidates> output) {
        top.ifPresent(files -> snapshot.scan(fixed.byLog(), selection -> {
            checkWanted.run();
            files.survey(selection);
        }));
        // A dynamic filter only narrows, so what it rules out now need not be read.
        Condition early = dynamic.condition();
        List<FilePruner> further = Stream.of(
                        fixed.byGeneratedColumns().map(_ -> fixed.byLog()),
                        early.byGeneratedColumns(),
                        Optional.of(early.byLog()))
                .flatMap(Optional::stream)
                .toList();
        long unread = snapshot.stream(fixed.byGeneratedColumns().orElse(fixed.byLog()), further, cheapest -> {
            checkWanted.run();
            Candidates candidates = select(cheapest);
            if (!candidates.files().isEmpty()) {
                output.accept(candidates);
            }
        });
        counts.addUnread(unread);
    }

    /** @param cheapest what the first of the pruners has left */
    private Candidates select(Selection cheapest) {
        LiveChunk chunk = cheapest.chunk();
        counts.add(Count.FILES_IN_SNAPSHOT, chunk.liveCount());
        Selection selection = fixed.byGeneratedColumns().isEmpty()
                ? cheapest
                : fixed.byLog()
                        .select(
                                chunk,
                                counts.left(
                                        Count.FILES_PRUNED_BY_GENERATED_COLUMN, chunk.live(), cheapest.positions()));
        counts.addPruned(selection);
        Candidates candidates = Candidates.of(selection);
        if (top.isPresent() && selection.count() > 0) {
            candidates = candidates.with(counts.left(
                    Count.FILES_PRUNED_BY_TOP_N, candidates.files(), top.get().narrow(chunk, candidates.files())));
        }
        candidates = pruneDynamically(candidates);
        // No index can prune a file whose every row matches.
        BitSet open = new BitSet();
        if (fixed.byIndexes().isUseful()) {
            candidates.files().stream()
                    .filter(file -> selection.verdict(file) == Verdict.SOME_MAY)
                    .forEach(open::set);
        }
        return pruneByIndexes(fixed.byIndexes(), candidates, open);
    }

    /** Whether to wait for the end rather than hand out part of the splits, which costs each task a second update. */
    boolean endsSoon() {
        return snapshot.knownTotals()
                .filter(totals -> totals.files() <= FEW_FILES)
                .isPresent();
    }

    /** The last word on a chunk, just before its splits are made. Called by one thread at a time. */
    Candidates finish(Candidates waiting) {
        // The dynamic filter may have narrowed while the chunk waited.
        Candidates candidates = pruneDynamically(waiting);
        if (first.isPresent()) {
            candidates = candidates.with(counts.left(
                    Count.FILES_PRUNED_BY_LIMIT,
                    candidates.files(),
                    first.get().take(candidates.selection(), candidates.files())));
        }
        counts.add(Count.FILES_SELECTED, candidates.files().cardinality());
        return candidates;
    }

    /** The rest of a list in memory is still counted, which costs next to nothing. */
    boolean hasEnough() {
        return first.filter(FirstFiles::isSatisfied).isPresent() && !snapshot.isInMemory();
    }

    private Candidates pruneDynamically(Candidates before) {
        Dynamic current = dynamic;
        if (before.files().isEmpty() || current.predicate().equals(before.dynamicPredicate())) {
            return before;
        }
        Condition condition = current.condition();
        BitSet files = condition
                .byGeneratedColumns()
                .map(pruner -> narrow(pruner, before.chunk(), before.files()))
                .orElse(before.files());
        files = narrow(condition.byLog(), before.chunk(), files);
        return pruneByIndexes(condition.byIndexes(), before.with(files).heldAgainst(current.predicate()), files);
    }

    private BitSet narrow(FilePruner dynamicPruner, LiveChunk chunk, BitSet files) {
        return counts.left(
                Count.FILES_PRUNED_BY_DYNAMIC_FILTER,
                files,
                dynamicPruner.select(chunk, files).positions());
    }

    /** @param asked those of the candidates that are worth asking about */
    private Candidates pruneByIndexes(IndexFilter filter, Candidates before, BitSet asked) {
        if (!filter.isUseful() || asked.isEmpty()) {
            return before;
        }
        IndexMatches matches = filter.narrow(before.chunk().files(), asked);
        counts.add(Count.FILES_PRUNED_BY_BLOOM_INDEX, matches.prunedByBloom());
        counts.add(Count.FILES_PRUNED_BY_SORTED_INDEX, matches.prunedBySorted());
        BitSet left = (BitSet) before.files().clone();
        left.andNot(asked);
        left.or(matches.files());
        return before.with(left).withRows(matches.partialFiles());
    }

    Metrics metrics() {
        return counts.toMetrics()
                .mergeWith(new Metrics(ImmutableMap.of(
                        "indexSegmentsRead", new LongCount(indexes.segmentsRead()),
                        "indexRequests", new LongCount(indexes.requests()),
                        "indexBytesRead", new LongCount(indexes.bytesRead()))));
    }
}
