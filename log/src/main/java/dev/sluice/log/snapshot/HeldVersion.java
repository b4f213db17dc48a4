package dev.sluice.log.snapshot;

import java.util.UUID;

/**
 * What the cache holds of a version.
 *
 * @param lineage shared by the versions that were advanced from one reading of the log
 */
record HeldVersion(TableHeader header, VersionFiles files, UUID lineage) {
    boolean continues(HeldVersion earlier) {
        return lineage.equals(earlier.lineage) && header.version() >= earlier.header.version();
    }

    long retainedBytes() {
        return header.retainedBytes()
                + files.retainedBytes()
                + files.proof().file().retainedBytes();
    }
}
