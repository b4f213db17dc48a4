package dev.sluice.datafile.text.source;

import dev.sluice.datafile.text.format.BadTextException;
import dev.sluice.datafile.text.format.TextLimits;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** A decompressor's output, which stops a compression bomb. */
final class ExpandedBytes extends FilterInputStream {
    private final StoredBytes stored;
    private long count;

    ExpandedBytes(InputStream expanded, StoredBytes stored) {
        super(expanded);
        this.stored = stored;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int read = in.read(buffer, offset, length);
        count += Math.max(read, 0);
        if (count > TextLimits.FREE_EXPANSION_BYTES && count / TextLimits.MAX_EXPANSION > stored.count()) {
            throw BadTextException.pastLimit(
                    "the file expands past the limit of %s times its size. If it is sound, decompress it first"
                            .formatted(TextLimits.MAX_EXPANSION));
        }
        return read;
    }
}
