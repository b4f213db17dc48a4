package dev.sluice.log.storage;

import io.trino.filesystem.Location;

/** The stores whose clients must be told apart. */
public enum StoreKind {
    LOCAL,
    S3,
    /** S3 Express and its kin, which list in no order and only from the start. */
    S3_DIRECTORY_BUCKET,
    GCS,
    AZURE,
    MEMORY,
    OTHER;

    public static StoreKind of(Location location) {
        return switch (location.scheme().orElse("")) {
            case "file", "local" -> LOCAL;
            case "s3", "s3a", "s3n" -> isDirectoryBucket(location.host().orElse("")) ? S3_DIRECTORY_BUCKET : S3;
            case "gs" -> GCS;
            case "abfs", "abfss", "wasb", "wasbs" -> AZURE;
            case "memory" -> MEMORY;
            default -> OTHER;
        };
    }

    /** AWS reserves these endings for directory buckets and for their access points. */
    private static boolean isDirectoryBucket(String bucket) {
        return bucket.endsWith("--x-s3") || bucket.endsWith("--xa-s3");
    }

    public boolean isS3() {
        return this == S3 || this == S3_DIRECTORY_BUCKET;
    }

    public boolean isObjectStore() {
        return this != LOCAL && this != OTHER;
    }

    /** Whether a stream, like a write of one array, refuses to replace a file that appeared meanwhile. */
    boolean streamsExclusively() {
        return this == GCS || this == AZURE;
    }

    /** Whether a listing is sorted by whole paths. Azure's is not if the account is hierarchical, which no name shows. */
    public boolean listsInOrder() {
        return this == S3 || this == GCS || this == MEMORY;
    }
}
