package dev.sluice.optimizeprocedure.index;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.sluice.datafile.index.DamagedSegmentException;
import dev.sluice.datafile.index.IndexDefinition;
import dev.sluice.datafile.index.IndexDefinitions;
import dev.sluice.datafile.index.IndexView;
import dev.sluice.datafile.index.IndexedFile;
import dev.sluice.datafile.index.Indexes;
import dev.sluice.datafile.index.Segment;
import dev.sluice.datafile.index.SegmentFile;
import dev.sluice.datafile.index.SegmentStore;
import dev.sluice.datafile.index.SegmentWriter;
import dev.sluice.log.error.Failures;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.TableStorage;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** The upkeep of a table's indexes. None of it commits anything, and all of it is safe beside any other statement. */
public record IndexMaintenance(Indexes indexes) {
    private static final Logger LOG = Logger.get(IndexMaintenance.class);
    private static final int MAX_MERGE_ROUNDS = 4;
    private static final int BATCH_FILES = 256;
    private static final long BATCH_BYTES = 2L << 30;

    public List<IndexCoverage> coverage(Snapshot snapshot) {
        List<IndexCoverage> coverage = new ArrayList<>();
        views(snapshot).forEach((index, view) -> {
            LongAdder covered = new LongAdder();
            snapshot.scanAll(chunk -> covered.add(chunk.live().stream()
                    .filter(position -> view.covers(IndexedFile.of(chunk.files(), position)))
                    .count()));
            coverage.add(new IndexCoverage(
                    index,
                    view.segmentFiles().size(),
                    view.segmentFiles().stream().mapToLong(SegmentFile::size).sum(),
                    covered.sum(),
                    snapshot.loadTotals().files()));
        });
        return coverage;
    }

    /** The live files that lack any of the table's indexes. */
    public long unindexedFiles(Snapshot snapshot) {
        LongAdder count = new LongAdder();
        forEachUnindexed(snapshot, (_, _) -> count.increment());
        return count.sum();
    }

    /** The work that would complete the indexes. */
    public List<IndexBatch> unindexedBatches(Snapshot snapshot) {
        Map<List<IndexDefinition>, Queue<IndexBatch.File>> byMissing = new ConcurrentHashMap<>();
        forEachUnindexed(
                snapshot,
                (missing, file) -> byMissing
                        .computeIfAbsent(missing, _ -> new ConcurrentLinkedQueue<>())
                        .add(file));
        List<IndexBatch> batches = new ArrayList<>();
        byMissing.forEach((missing, files) -> {
            while (!files.isEmpty()) {
                List<IndexBatch.File> batch = new ArrayList<>();
                for (long bytes = 0;
                        !files.isEmpty() && batch.size() < BATCH_FILES && bytes < BATCH_BYTES;
                        bytes += batch.getLast().size()) {
                    batch.add(files.remove());
                }
                batches.add(new IndexBatch(missing, batch));
            }
        });
        return batches;
    }

    public boolean isMergeDue(Snapshot snapshot) {
        Supplier<FileSet> live = Suppliers.memoize(() -> FileSet.live(snapshot));
        SegmentStore store = new SegmentStore(snapshot.storage());
        return views(snapshot).entrySet().stream()
                .anyMatch(index -> index.getValue().segments().size() > 1
                        && !new SegmentMerger(store, index.getKey(), live.get())
                                .choose(index.getValue())
                                .isEmpty());
    }

    /** Merges segments where that is due, and returns how many fewer there are. A failure is only logged. */
    public int merge(Snapshot latest) {
        Supplier<FileSet> live = Suppliers.memoize(() -> FileSet.live(latest));
        SegmentStore store = new SegmentStore(latest.storage());
        int fewer = 0;
        for (IndexDefinition index : IndexDefinitions.of(latest.header())) {
            try {
                fewer += merge(store, index, live);
            } catch (RuntimeException e) {
                if (!Failures.isMissing(e)) {
                    LOG.warn(e, "The index segments in %s could not be merged", store.folder());
                }
            }
        }
        return fewer;
    }

    private int merge(SegmentStore store, IndexDefinition index, Supplier<FileSet> live) {
        int fewer = 0;
        for (int round = 0; round < MAX_MERGE_ROUNDS; round++) {
            IndexView view = indexes.view(store, index, store.list());
            store.deleteSegments(view.segments().stream()
                    .filter(Segment::isDamaged)
                    .map(Segment::file)
                    .toList());
            if (view.segments().size() < 2) {
                break;
            }
            SegmentMerger merger = new SegmentMerger(store, index, live.get());
            List<Segment> chosen = merger.choose(view);
            if (chosen.isEmpty()) {
                break;
            }
            try {
                fewer += merger.merge(chosen);
            } catch (DamagedSegmentException e) {
                // It is marked now, and the next round goes without it.
                LOG.warn("%s", e.getMessage());
            }
        }
        return fewer;
    }

    /**
     * Removes the keys of every file that is neither live, nor written or removed after the cut-off, and the segments
     * of indexes that the table no longer has. Returns how many segments went.
     */
    public long vacuum(Snapshot latest, Instant cutoff) {
        SegmentStore store = new SegmentStore(latest.storage());
        try {
            long removed = new IndexVacuum(store, latest, cutoff, indexes.parallel()).run();
            if (removed > 0) {
                indexes.forget(store);
            }
            return removed;
        } catch (UncheckedIOException e) {
            throw failure("vacuum", latest, e);
        }
    }

    /** Gives a clone the entries of the files that it took, under the names that they have there. A failure is only logged. */
    public void copy(Snapshot source, TableStorage target, Map<IndexedFile, IndexedFile> sourceToTarget) {
        SegmentStore from = new SegmentStore(source.storage());
        SegmentStore to = new SegmentStore(target);
        try {
            views(source).forEach((index, view) -> {
                IndexView present = indexes.view(to, index, to.list());
                new SegmentWriter(to, index)
                        .rewrite(
                                from,
                                view.segments().stream()
                                        .filter(segment -> !segment.isDamaged())
                                        .toList(),
                                zone -> Optional.ofNullable(sourceToTarget.get(zone.file()))
                                        .filter(file -> !present.covers(file))
                                        .map(zone::withFile));
            });
        } catch (RuntimeException e) {
            LOG.warn(e, "The clone at %s lacks indexes. ALTER TABLE EXECUTE build_index will make them", target.root());
        }
    }

    /** Calls the consumer from several threads. */
    private void forEachUnindexed(Snapshot snapshot, BiConsumer<List<IndexDefinition>, IndexBatch.File> consumer) {
        Map<IndexDefinition, IndexView> views = views(snapshot);
        if (views.isEmpty()) {
            return;
        }
        snapshot.scanAll(chunk -> chunk.live().stream().forEach(position -> {
            FileChunk files = chunk.files();
            IndexedFile file = IndexedFile.of(files, position);
            List<IndexDefinition> missing = List.copyOf(
                    Maps.filterValues(views, view -> !view.covers(file)).keySet());
            if (!missing.isEmpty()) {
                consumer.accept(
                        missing,
                        new IndexBatch.File(
                                files.path(position), file.size(), file.modificationTime(), files.rowCount(position)));
            }
        }));
    }

    private Map<IndexDefinition, IndexView> views(Snapshot snapshot) {
        List<IndexDefinition> definitions = IndexDefinitions.of(snapshot.header());
        if (definitions.isEmpty()) {
            return Map.of();
        }
        SegmentStore store = new SegmentStore(snapshot.storage());
        try {
            List<SegmentFile> listed = store.list();
            return Maps.toMap(definitions, index -> indexes.view(store, index, listed));
        } catch (UncheckedIOException e) {
            throw failure("read", snapshot, e);
        }
    }

    private static TrinoException failure(String verb, Snapshot table, Exception cause) {
        return Failures.storeFailure(verb + " the indexes of", table.storage().root(), cause);
    }
}
