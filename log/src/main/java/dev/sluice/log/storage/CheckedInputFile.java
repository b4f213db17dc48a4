package dev.sluice.log.storage;

import static dev.sluice.log.storage.ClientCalls.call;
import static dev.sluice.log.storage.ClientCalls.checked;
import static dev.sluice.log.storage.ClientCalls.run;

import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import io.airlift.slice.Slice;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoInputStream;
import io.trino.spi.metrics.Metrics;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Instant;

/** A file to read through a {@link CheckedFileSystem}. */
record CheckedInputFile(TrinoInputFile file, LocalFiles localFiles) implements TrinoInputFile {
    @Override
    public TrinoInput newInput() throws IOException {
        return new Input(open(file::newInput));
    }

    @Override
    public TrinoInputStream newStream() throws IOException {
        return new Stream(open(file::newStream));
    }

    /** A local file that cannot be opened, as for lack of rights or of file handles, is reported as not found. */
    private <T> T open(StorageException.Request<T> opener) throws IOException {
        try {
            return call(opener);
        } catch (FileNotFoundException e) {
            if (!localFiles.isOnDisk(location())) {
                throw e;
            }
        }
        // It may have been created just now.
        try {
            return call(opener);
        } catch (FileNotFoundException e) {
            if (!localFiles.isOnDisk(location())) {
                throw e;
            }
            // Without its cause, by which callers would know a missing file.
            throw localFiles.isForbidden(location())
                    ? new AccessDeniedException(location().toString(), null, "Permission denied")
                    : new IOException(Failures.reason(e));
        }
    }

    @Override
    public long length() throws IOException {
        return call(file::length);
    }

    @Override
    public Instant lastModified() throws IOException {
        return call(file::lastModified);
    }

    @Override
    public boolean exists() throws IOException {
        return call(file::exists) || localFiles.isOnDisk(location());
    }

    @Override
    public Location location() {
        return file.location();
    }

    @Override
    public String toString() {
        return location().toString();
    }

    private record Input(TrinoInput input) implements TrinoInput {
        @Override
        public void readFully(long position, byte[] buffer, int offset, int length) throws IOException {
            run(() -> input.readFully(position, buffer, offset, length));
        }

        @Override
        public Slice readFully(long position, int length) throws IOException {
            return call(() -> input.readFully(position, length));
        }

        @Override
        public int readTail(byte[] buffer, int offset, int maxLength) throws IOException {
            return call(() -> input.readTail(buffer, offset, maxLength));
        }

        @Override
        public Slice readTail(int length) throws IOException {
            return call(() -> input.readTail(length));
        }

        @Override
        public Metrics getMetrics() {
            return input.getMetrics();
        }

        @Override
        public void close() throws IOException {
            run(input::close);
        }
    }

    private static final class Stream extends TrinoInputStream {
        private final TrinoInputStream stream;

        Stream(TrinoInputStream stream) {
            this.stream = stream;
        }

        @Override
        public int read() throws IOException {
            try {
                return stream.read();
            } catch (RuntimeException e) {
                throw checked(e);
            }
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            return call(() -> stream.read(buffer, offset, length));
        }

        @Override
        public long skip(long count) throws IOException {
            return call(() -> stream.skip(count));
        }

        @Override
        public void skipNBytes(long count) throws IOException {
            run(() -> stream.skipNBytes(count));
        }

        @Override
        public int available() throws IOException {
            return call(stream::available);
        }

        @Override
        public long getPosition() throws IOException {
            return call(stream::getPosition);
        }

        @Override
        public void seek(long position) throws IOException {
            run(() -> stream.seek(position));
        }

        @Override
        public void close() throws IOException {
            run(stream::close);
        }
    }
}
