package dev.sluice.cache.read;

import static java.lang.Math.toIntExact;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.time.Instant;

/** A cached file behind Trino's interfaces. */
record CachedInputFile(TrinoInputFile source, CachedFile file) implements TrinoInputFile {
    // Many streams are closed after their first line.
    private static final int FIRST_READ_BYTES = 256 * 1024;
    private static final int MAX_READ_BYTES = 8 << 20;

    @Override
    public TrinoInput newInput() {
        return new TrinoInput() {
            @Override
            public void readFully(long position, byte[] buffer, int offset, int length) throws IOException {
                if (position < 0) {
                    throw new IOException("Negative position in " + location());
                }
                file.read(position, length).getBytes(0, buffer, offset, length);
            }

            @Override
            public int readTail(byte[] buffer, int offset, int maxLength) throws IOException {
                int length = toIntExact(Math.min(maxLength, length()));
                readFully(length() - length, buffer, offset, length);
                return length;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public TrinoInputStream newStream() throws IOException {
        return new BufferedStream(file, length());
    }

    @Override
    public long length() throws IOException {
        return source.length();
    }

    @Override
    public Instant lastModified() throws IOException {
        return source.lastModified();
    }

    @Override
    public boolean exists() throws IOException {
        return source.exists();
    }

    @Override
    public Location location() {
        return source.location();
    }

    private static final class BufferedStream extends TrinoInputStream {
        private final CachedFile file;
        private final long size;
        private Slice buffer = Slices.EMPTY_SLICE;
        private long bufferStart;
        private long position;

        BufferedStream(CachedFile file, long size) {
            this.file = file;
            this.size = size;
        }

        @Override
        public long getPosition() {
            return position;
        }

        @Override
        public void seek(long target) throws IOException {
            if (target < 0 || target > size) {
                throw new EOFException("Cannot seek to byte %s of %s in %s".formatted(target, size, file.location()));
            }
            position = target;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (length == 0 || position == size) {
                return length == 0 ? 0 : -1;
            }
            if (position < bufferStart || position >= bufferStart + buffer.length()) {
                int wanted = Math.clamp(4L * buffer.length(), FIRST_READ_BYTES, MAX_READ_BYTES);
                buffer = file.read(position, toIntExact(Math.min(wanted, size - position)));
                bufferStart = position;
            }
            int start = toIntExact(position - bufferStart);
            int count = Math.min(length, buffer.length() - start);
            buffer.getBytes(start, target, offset, count);
            position += count;
            return count;
        }
    }
}
