package dev.sluice.log.snapshot;

/** What the cache holds of a version. */
record HeldVersion(TableHeader header, VersionFiles files, Lineage lineage) {
    boolean continues(HeldVersion earlier) {
        return lineage.equals(earlier.lineage) && header.version() >= earlier.header.version();
    }

    long retainedBytes() {
        return header.retainedBytes()
                + files.retainedBytes()
                + files.proof().file().retainedBytes();
    }
}
