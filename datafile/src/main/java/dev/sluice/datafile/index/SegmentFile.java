package dev.sluice.datafile.index;

import io.trino.filesystem.Location;
import java.time.Instant;

/** A file in the index folder, as a listing shows it. */
public record SegmentFile(Location location, long size, Instant lastModified) {
    public boolean belongsTo(IndexDefinition index) {
        return location.fileName().startsWith(index.prefix());
    }
}
