package dev.sluice.optimizeprocedure.index;

import com.google.common.base.Suppliers;
import dev.sluice.datafile.index.DamagedSegmentException;
import dev.sluice.datafile.index.IndexDefinition;
import dev.sluice.datafile.index.IndexDefinitions;
import dev.sluice.datafile.index.IndexedFile;
import dev.sluice.datafile.index.Segment;
import dev.sluice.datafile.index.SegmentFile;
import dev.sluice.datafile.index.SegmentStore;
import dev.sluice.datafile.index.SegmentWriter;
import dev.sluice.datafile.index.Zone;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.error.Failures;
import dev.sluice.log.snapshot.Snapshot;
import io.trino.filesystem.Location;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** Takes every key of a dead file out of the index folder. */
final class IndexVacuum {
    private static final int MAX_PASSES = 5;

    private final SegmentStore store;
    private final Instant cutoff;
    private final Parallel parallel;
    private final List<IndexDefinition> indexes;
    private final Supplier<FileSet> live;
    private final Supplier<FileSet> recentlyRemoved;
    private final Set<Location> seen = ConcurrentHashMap.newKeySet();

    IndexVacuum(SegmentStore store, Snapshot latest, Instant cutoff, Parallel parallel) {
        this.store = store;
        this.cutoff = cutoff;
        this.parallel = parallel;
        this.indexes = IndexDefinitions.of(latest.header());
        this.live = Suppliers.memoize(() -> FileSet.live(latest));
        this.recentlyRemoved = Suppliers.memoize(() -> FileSet.removedAfter(latest, cutoff));
    }

    /** Lists again until nothing is new, since a merge may have moved dead keys into a segment that was not listed. */
    long run() {
        long removed = 0;
        for (int pass = 0; pass < MAX_PASSES; pass++) {
            List<SegmentFile> unseen = store.list().stream()
                    .filter(file -> seen.add(file.location()))
                    .toList();
            if (unseen.isEmpty()) {
                break;
            }
            Queue<SegmentFile> dead = new ConcurrentLinkedQueue<>();
            parallel.forEach(unseen, file -> {
                if (clean(file)) {
                    dead.add(file);
                }
            });
            store.deleteSegments(dead);
            removed += dead.size();
        }
        return removed;
    }

    /** Saves what is still needed of a segment, and returns whether it is to go. */
    private boolean clean(SegmentFile file) {
        Optional<IndexDefinition> index =
                indexes.stream().filter(file::belongsTo).findFirst();
        if (index.isEmpty()) {
            return true;
        }
        Segment segment = null;
        try {
            segment = store.open(index.get(), file);
            List<Zone> zones = segment.zones();
            if (zones.stream().allMatch(zone -> isNeeded(zone, file))) {
                return false;
            }
            rewrite(index.get(), segment);
            return true;
        } catch (DamagedSegmentException _) {
            // Nobody can tell whose keys it holds. But a young one without a directory may still be being written.
            return segment != null || !file.lastModified().isAfter(cutoff);
        } catch (UncheckedIOException e) {
            if (Failures.isMissing(e)) {
                return false;
            }
            throw e;
        }
    }

    /** One at a time, which bounds the memory. */
    private synchronized void rewrite(IndexDefinition index, Segment segment) {
        for (SegmentFile written : new SegmentWriter(store, index)
                .rewrite(
                        store,
                        List.of(segment),
                        zone -> Optional.of(zone).filter(_ -> isNeeded(zone, segment.file())))) {
            seen.add(written.location());
        }
    }

    private boolean isNeeded(Zone zone, SegmentFile segment) {
        IndexedFile file = zone.file();
        boolean mayBeUncommitted = file.modificationTime() > cutoff.toEpochMilli()
                && segment.lastModified().isAfter(cutoff);
        return live.get().contains(file)
                || mayBeUncommitted
                || recentlyRemoved.get().containsPath(file);
    }
}
