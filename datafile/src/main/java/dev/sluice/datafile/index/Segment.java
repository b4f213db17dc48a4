package dev.sluice.datafile.index;

import io.airlift.slice.Slice;
import java.util.List;
import java.util.Optional;

/** A segment's directory: the zones that it covers, each at a slot, and where its blocks are. */
public final class Segment {
    private static final long BYTES_PER_ZONE = 220;

    private final SegmentFile file;
    private final SegmentFormat.Directory directory;
    private final Optional<Slice> body;
    private volatile boolean damaged;

    /** @param body present for a segment so small that it came with its directory */
    Segment(SegmentFile file, SegmentFormat.Directory directory, Optional<Slice> body) {
        this.file = file;
        this.directory = directory;
        this.body = body;
    }

    public SegmentFile file() {
        return file;
    }

    public List<Zone> zones() {
        return directory.zones();
    }

    /** Whether a block has failed its checksum. */
    public boolean isDamaged() {
        return damaged;
    }

    Layout layout() {
        return directory.layout();
    }

    Optional<Slice> body() {
        return body;
    }

    /** Takes a block with its checksum, and returns it without. */
    SegmentBlock verify(int number, Slice stored) {
        Slice bytes = stored.slice(0, stored.length() - SegmentFormat.CHECKSUM_BYTES);
        if (stored.getInt(bytes.length()) != SegmentFormat.blockChecksum(directory.salt(), number, bytes)) {
            damaged = true;
            throw new DamagedSegmentException(file.location(), "block %s fails its checksum".formatted(number));
        }
        return new SegmentBlock(number, bytes);
    }

    /** An estimate that includes its share of an {@link IndexView}. */
    long retainedBytes() {
        return layout().retainedBytes()
                + body.map(Slice::getRetainedSize).orElse(0L)
                + zones().stream()
                        .mapToLong(zone -> BYTES_PER_ZONE + zone.file().path().length())
                        .sum();
    }
}
