package dev.sluice.log.table;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The bytes of a commit. No other commit may have its first line, since that settles an unclear outcome.
 *
 * @param start all of it, or only the first line if it is in a spool
 */
public record CommitText(Slice start, long size, Optional<Path> spool) {
    public static CommitText of(byte[] whole) {
        return new CommitText(Slices.wrappedBuffer(whole), whole.length, Optional.empty());
    }

    /** @param file that of a {@link CommitSpool} of the same log and version */
    public static CommitText spooled(Path file, byte[] firstLine, long size) {
        return new CommitText(Slices.wrappedBuffer(firstLine), size, Optional.of(file));
    }

    public byte[] firstLine() {
        int end = start.indexOfByte((byte) '\n');
        return start.getBytes(0, end < 0 ? start.length() : end + 1);
    }
}
