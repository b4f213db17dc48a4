package dev.sluice.log.table;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_LIMIT_EXCEEDED;

import dev.sluice.log.storage.LogStore;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/**
 * The bytes of a commit. No other commit may have its first line, since that settles an unclear outcome.
 *
 * @param start all of it, or only the first line if it is in a spool
 */
public record CommitText(Slice start, long size, Optional<Path> spool, DefinitionChange change) {
    public static CommitText of(byte[] whole) {
        return new CommitText(Slices.wrappedBuffer(whole), whole.length, Optional.empty(), DefinitionChange.NONE);
    }

    /** @param file that of a {@link CommitSpool} of the same log and version */
    public static CommitText spooled(Path file, byte[] firstLine, long size) {
        return new CommitText(Slices.wrappedBuffer(firstLine), size, Optional.of(file), DefinitionChange.NONE);
    }

    public CommitText changing(DefinitionChange definition) {
        return new CommitText(start, size, spool, definition);
    }

    public void checkFits(LogStore store) {
        if (spool.isPresent() && size > store.maxSpoolBytes()) {
            throw new TrinoException(
                    SLUICE_LIMIT_EXCEEDED,
                    "The commit takes %s bytes, but one to this store can take %s. Change fewer files at a time"
                            .formatted(size, store.maxSpoolBytes()));
        }
    }

    /** As {@link LogStore#createExclusive}. */
    public void create(LogStore store, String name) throws IOException {
        if (spool.isPresent()) {
            store.createExclusive(name, spool.get());
        } else {
            store.createExclusive(name, start.getBytes());
        }
    }

    /** Whether a file holds this commit, by its first line. */
    public boolean isIn(TrinoInputFile file) throws IOException {
        byte[] firstLine = firstLine();
        try (InputStream stored = file.newStream()) {
            return Arrays.equals(stored.readNBytes(firstLine.length), firstLine);
        }
    }

    public byte[] firstLine() {
        int end = start.indexOfByte((byte) '\n');
        return start.getBytes(0, end < 0 ? start.length() : end + 1);
    }
}
