package dev.sluice.datafile.index;

import io.trino.filesystem.Location;

/** The bytes arrived, but are not a whole segment of a known version. */
public final class DamagedSegmentException extends RuntimeException {

    DamagedSegmentException(Location segment, String reason) {
        super("The index segment %s cannot be used: %s".formatted(segment, reason));
    }
}
