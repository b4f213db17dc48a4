package dev.sluice.datafile.index;

import io.trino.filesystem.Location;
import io.trino.plugin.base.util.Closables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Makes new segments of one index out of old ones or fresh zones: the one step behind building, merging, erasing and cloning. */
public final class SegmentWriter {
    public static final long MAX_SEGMENT_BYTES = 512 << 20;

    static final long MEMORY_BYTES = 32 << 20;

    private final SegmentStore store;
    private final IndexDefinition index;
    private final String owner;
    private final long stripeBytes;

    public SegmentWriter(SegmentStore store, IndexDefinition index) {
        this(store, index, "", MEMORY_BYTES);
    }

    SegmentWriter(SegmentStore store, IndexDefinition index, String owner, long stripeBytes) {
        this.store = store;
        this.index = index;
        this.owner = owner;
        this.stripeBytes = stripeBytes;
    }

    /**
     * Writes all the new segments or none, and leaves the old ones.
     *
     * @param keep gives each zone's name in the new segments, or nothing to drop it with all its keys
     */
    public List<SegmentFile> rewrite(SegmentStore from, List<Segment> segments, Function<Zone, Optional<Zone>> keep) {
        return write(segments.stream().map(from::source).toList(), keep);
    }

    /** How many segments {@link #rewrite} would write. */
    public int countRewritten(List<Segment> segments, Function<Zone, Optional<Zone>> keep) {
        return plan(segments.stream().map(store::source).toList(), keep).size();
    }

    List<SegmentFile> write(List<SegmentSource> sources, Function<Zone, Optional<Zone>> keep) {
        List<Location> started = new ArrayList<>();
        List<SegmentFile> written = new ArrayList<>();
        try {
            for (List<KeptZone> zones : plan(sources, keep)) {
                started.add(store.newLocation(index, owner));
                written.add(write(started.getLast(), zones));
            }
            return written;
        } catch (RuntimeException e) {
            throw Closables.closeAllSuppress(e, () -> store.delete(started));
        }
    }

    private SegmentFile write(Location location, List<KeptZone> zones) {
        try (SegmentOutput output = new SegmentOutput(index, store.create(location))) {
            switch (index.kind()) {
                case BLOOM -> BloomWriter.write(zones, output, stripeBytes);
                case SORTED -> SortedWriter.write(zones, output);
            }
            return new SegmentFile(location, output.size(), Instant.now());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<List<KeptZone>> plan(List<SegmentSource> sources, Function<Zone, Optional<Zone>> keep) {
        List<KeptZone> kept = new ArrayList<>();
        // Two builds or merges that ran at once leave the same zone twice.
        Set<Zone> seen = new HashSet<>();
        for (SegmentSource source : sources) {
            for (int slot = 0; slot < source.zones().size(); slot++) {
                Optional<Zone> zone = keep.apply(source.zones().get(slot));
                if (zone.isPresent() && seen.add(zone.get())) {
                    kept.add(new KeptZone(source, slot, zone.get()));
                }
            }
        }
        return switch (index.kind()) {
            case BLOOM -> BloomWriter.group(kept);
            case SORTED -> SortedWriter.group(kept);
        };
    }
}
