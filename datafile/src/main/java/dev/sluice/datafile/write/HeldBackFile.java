package dev.sluice.datafile.write;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A file that stays in memory while it is small, and is created in storage only if it grows or is released. */
final class HeldBackFile extends OutputStream {
    private static final int MAX_BYTES = 32 << 10;

    private final Opener opener;
    private final ByteArrayOutputStream content = new ByteArrayOutputStream();
    private @Nullable OutputStream stored;
    private boolean closed;

    interface Opener {
        OutputStream open() throws IOException;
    }

    HeldBackFile(Opener opener) {
        this.opener = opener;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (length > MAX_BYTES - content.size()) {
            release();
        }
        (stored == null ? content : stored).write(bytes, offset, length);
    }

    void release() throws IOException {
        if (stored == null) {
            stored = opener.open();
            content.writeTo(stored);
            if (closed) {
                stored.close();
            }
        }
    }

    @Override
    public void close() throws IOException {
        closed = true;
        if (stored != null) {
            stored.close();
        }
    }

    /** Empty if it went to storage. */
    Optional<Slice> content() {
        return stored == null ? Optional.of(Slices.wrappedBuffer(content.toByteArray())) : Optional.empty();
    }
}
