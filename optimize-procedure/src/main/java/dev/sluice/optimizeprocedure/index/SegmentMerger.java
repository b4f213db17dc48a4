package dev.sluice.optimizeprocedure.index;

import dev.sluice.datafile.index.IndexDefinition;
import dev.sluice.datafile.index.IndexView;
import dev.sluice.datafile.index.Segment;
import dev.sluice.datafile.index.SegmentFile;
import dev.sluice.datafile.index.SegmentStore;
import dev.sluice.datafile.index.SegmentWriter;
import dev.sluice.datafile.index.Zone;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Merges one index's small segments, and leaves out the files that are no longer live. */
record SegmentMerger(SegmentStore store, IndexDefinition index, FileSet live) {
    private static final long SMALL_BYTES = 16 << 20;
    /** A larger segment joins only once the smaller ones come to this part of it, so that each byte is rewritten seldom. */
    private static final int GROWTH = 4;

    /** The segments that would become fewer. One without a live file may be a running statement's, and is left to vacuum. */
    List<Segment> choose(IndexView view) {
        List<Segment> candidates = view.segments().stream()
                .filter(segment -> !segment.isDamaged() && segment.file().size() < SegmentWriter.MAX_SEGMENT_BYTES / 2)
                .filter(segment -> segment.zones().stream().anyMatch(zone -> live.contains(zone.file())))
                .sorted(Comparator.comparingLong(segment -> segment.file().size()))
                .toList();
        int count = 0;
        long smaller = 0;
        for (int index = 0; index < candidates.size(); index++) {
            long size = candidates.get(index).file().size();
            if (size <= Math.max(SMALL_BYTES, GROWTH * smaller)) {
                count = index + 1;
            }
            smaller += size;
        }
        List<Segment> chosen = candidates.subList(0, count);
        return count > 1 && new SegmentWriter(store, index).countRewritten(chosen, this::keep) < count
                ? chosen
                : List.of();
    }

    /** Returns how many fewer segments there are. */
    int merge(List<Segment> segments) {
        List<SegmentFile> old = segments.stream().map(Segment::file).toList();
        List<SegmentFile> merged = new SegmentWriter(store, index).rewrite(store, segments, this::keep);
        if (!Set.copyOf(store.list()).containsAll(old)) {
            // Another merge was first, or a vacuum, whose erasure this one must not undo.
            store.deleteSegments(merged);
            return 0;
        }
        store.deleteSegments(old);
        return old.size() - merged.size();
    }

    private Optional<Zone> keep(Zone zone) {
        return Optional.of(zone).filter(_ -> live.contains(zone.file()));
    }
}
