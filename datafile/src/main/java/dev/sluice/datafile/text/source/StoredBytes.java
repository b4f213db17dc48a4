package dev.sluice.datafile.text.source;

import dev.sluice.datafile.text.format.BadTextException;
import dev.sluice.log.error.StorageException;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Exactly the bytes between two offsets of a file. */
final class StoredBytes extends InputStream {
    private final TrinoInputFile file;
    private final byte[] head;
    private final long from;
    private final long to;
    private @Nullable TrinoInputStream stream;
    private long count;
    private long nanos;

    /** @param head the first bytes of the file, as far as they were fetched before */
    StoredBytes(TrinoInputFile file, byte[] head, long from, long to) {
        this.file = file;
        this.head = head;
        this.from = from;
        this.to = to;
    }

    long from() {
        return from;
    }

    long count() {
        return count;
    }

    long nanos() {
        return nanos;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        long left = to - from - count;
        if (left == 0) {
            return -1;
        }
        int wanted = (int) Math.min(length, left);
        if (from + count < head.length) {
            int position = (int) (from + count);
            int copied = Math.min(wanted, head.length - position);
            System.arraycopy(head, position, buffer, offset, copied);
            count += copied;
            return copied;
        }
        long start = System.nanoTime();
        int read = StorageException.request(() -> stream().read(buffer, offset, wanted));
        nanos += System.nanoTime() - start;
        if (read < 0) {
            throw new BadTextException("the file has become shorter since it was listed. Run the statement again");
        }
        count += read;
        return read;
    }

    private TrinoInputStream stream() throws IOException {
        if (stream == null) {
            stream = file.newStream();
            stream.seek(from + count);
        }
        return stream;
    }

    @Override
    public void close() throws IOException {
        if (stream != null) {
            stream.close();
        }
    }
}
