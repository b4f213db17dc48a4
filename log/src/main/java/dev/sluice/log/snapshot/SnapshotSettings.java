package dev.sluice.log.snapshot;

import java.time.Duration;
import java.time.ZoneId;

/**
 * @param maxRetainedBytes the cap on all held snapshots together
 * @param idleLife how long a snapshot that no query uses is held
 * @param maxHeldCommitBytes commits up to this size together are fetched once and side by side; the rest are streamed
 * @param zone of stored expressions, and of partition values that name none
 */
public record SnapshotSettings(long maxRetainedBytes, Duration idleLife, long maxHeldCommitBytes, ZoneId zone) {}
