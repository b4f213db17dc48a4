package dev.sluice.cache.statistics;

import java.util.Optional;

/**
 * A tier's state, and its counts since the start.
 *
 * @param bytesSaved the bytes that hits returned
 * @param pendingBytes downloaded, and not yet written
 * @param droppedFills what was not kept because the disk was behind or at fault
 * @param problem the latest fault, while it is recent
 */
public record TierStatistics(
        long sizeBytes,
        long maxSizeBytes,
        long entries,
        long hits,
        long misses,
        long evictions,
        long bytesSaved,
        long pendingBytes,
        long droppedFills,
        long faults,
        Optional<String> problem) {}
