package dev.sluice.optimizeprocedure.load;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;

import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.optimizeprocedure.convert.SourceFolder;
import io.airlift.slice.Slices;
import io.airlift.slice.XxHash64;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInputStream;
import java.io.EOFException;
import java.io.IOException;

/**
 * The checksum of a loaded file: the sum of the XXH64 hashes of its blocks, each with the block's number as the seed.
 * So the workers that share a file can each give a part, however it was split.
 */
public final class FileChecksums {
    private static final int BLOCK_BYTES = 1 << 20;

    private FileChecksums() {}

    static long of(TableStorage folder, SourceFolder.Entry file) {
        return part(folder, file, 0, file.size());
    }

    /** That of the blocks that start within a range of bytes. */
    public static long part(TableStorage folder, SourceFolder.Entry file, long start, long length) {
        long first = Math.ceilDiv(start, BLOCK_BYTES);
        long end = Math.ceilDiv(Math.min(start + length, file.size()), BLOCK_BYTES);
        if (first >= end) {
            return 0;
        }
        Location location = folder.root().appendPath(file.path());
        byte[] buffer = new byte[(int) Math.min(BLOCK_BYTES, file.size())];
        try {
            return StorageException.request(() -> {
                try (TrinoInputStream input =
                        folder.fileSystem().newInputFile(location, file.size()).newStream()) {
                    input.seek(first * BLOCK_BYTES);
                    long sum = 0;
                    for (long block = first; block < end; block++) {
                        int size = (int) Math.min(BLOCK_BYTES, file.size() - block * BLOCK_BYTES);
                        if (input.readNBytes(buffer, 0, size) < size) {
                            throw new EOFException("it is shorter than when it was listed");
                        }
                        sum += XxHash64.hash(block, Slices.wrappedBuffer(buffer, 0, size));
                    }
                    return sum;
                }
            });
        } catch (IOException | RuntimeException e) {
            throw Failures.readFailure("file", location, SLUICE_BAD_DATA, e);
        }
    }
}
