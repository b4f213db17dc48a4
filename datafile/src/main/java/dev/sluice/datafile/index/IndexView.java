package dev.sluice.datafile.index;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The directories of one index's segments at one moment, and each file's zones in them. */
public final class IndexView {
    static final IndexView EMPTY = new IndexView(Map.of());

    private final Map<SegmentFile, Optional<Segment>> files;
    private final Map<IndexedFile, List<Entry>> entries = new HashMap<>();
    private final long retainedBytes;

    record Entry(Segment segment, int slot) {
        Zone zone() {
            return segment.zones().get(slot);
        }
    }

    /** @param files with nothing for one that is known to be unreadable */
    IndexView(Map<SegmentFile, Optional<Segment>> files) {
        this.files = Map.copyOf(files);
        for (Segment segment : segments()) {
            for (int slot = 0; slot < segment.zones().size(); slot++) {
                entries.computeIfAbsent(segment.zones().get(slot).file(), _ -> new ArrayList<>(1))
                        .add(new Entry(segment, slot));
            }
        }
        this.retainedBytes =
                files.values().stream().mapToLong(IndexView::retainedBytes).sum();
    }

    static long retainedBytes(Optional<Segment> segment) {
        return 1024 + segment.map(Segment::retainedBytes).orElse(0L);
    }

    public List<Segment> segments() {
        return files.values().stream().flatMap(Optional::stream).toList();
    }

    /** Unreadable ones too. */
    public Set<SegmentFile> segmentFiles() {
        return files.keySet();
    }

    /** Whether every row of a file is in a zone of a sound segment. */
    public boolean covers(IndexedFile file) {
        List<Zone> zones = entriesOf(file).stream()
                .filter(entry -> !entry.segment().isDamaged())
                .map(Entry::zone)
                .toList();
        return !zones.isEmpty() && Zone.rowsOutside(zones).hasNoRows();
    }

    List<Entry> entriesOf(IndexedFile file) {
        return entries.getOrDefault(file, List.of());
    }

    Map<SegmentFile, Optional<Segment>> files() {
        return files;
    }

    long retainedBytes() {
        return retainedBytes;
    }
}
