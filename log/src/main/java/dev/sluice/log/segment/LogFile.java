package dev.sluice.log.segment;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;

import com.google.common.base.Strings;
import io.airlift.slice.Slice;
import java.util.Optional;

/**
 * A commit, a compaction or a part of a checkpoint, as a listing shows it.
 *
 * @param version the last version that it covers
 * @param content the bytes of a small file that was read once and will be needed again
 */
public record LogFile(String name, long version, long size, long modifiedMillis, Optional<Slice> content) {
    public static final String STAGED_COMMITS = "_staged_commits/";

    public static String commitName(long version) {
        return prefix(version) + ".json";
    }

    public static String checkpointName(long version) {
        return prefix(version) + ".checkpoint.parquet";
    }

    public static String checksumName(long version) {
        return prefix(version) + ".crc";
    }

    /** What the names of all of a version's files start with. */
    public static String prefix(long version) {
        return Strings.padStart(Long.toString(version), 20, '0');
    }

    public boolean isCommit() {
        return isStaged() || name.equals(commitName(version));
    }

    /** Whether it is a commit that a catalog has accepted, and that does not have its usual name yet. */
    public boolean isStaged() {
        return name.startsWith(STAGED_COMMITS);
    }

    public boolean isJson() {
        return name.endsWith(".json");
    }

    public LogFile withContent(Optional<Slice> bytes) {
        return new LogFile(name, version, size, modifiedMillis, bytes);
    }

    /** All that a listing can tell: two files written within a second may still differ. */
    public boolean looksLike(LogFile other) {
        return size == other.size
                && (name.equals(other.name) ? modifiedMillis == other.modifiedMillis : isOtherCopyOf(other));
    }

    /** Publishing gives a commit another name and time. */
    private boolean isOtherCopyOf(LogFile other) {
        return version == other.version && isCommit() && other.isCommit() && isStaged() != other.isStaged();
    }

    public long retainedBytes() {
        return instanceSize(LogFile.class)
                + estimatedSizeOf(name)
                + content.map(Slice::getRetainedSize).orElse(0L);
    }
}
