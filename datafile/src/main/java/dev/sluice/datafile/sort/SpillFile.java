package dev.sluice.datafile.sort;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_WRITE;

import com.google.common.hash.Hashing;
import dev.sluice.log.error.Failures;
import io.airlift.compress.v3.lz4.Lz4Compressor;
import io.airlift.compress.v3.lz4.Lz4Decompressor;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Iterator;
import java.util.stream.IntStream;

/** One sorted run on the local disk. It loses its name as soon as it is open, so not even a killed server leaves it. */
final class SpillFile implements Closeable {
    private final Path directory;
    private final FileChannel channel;
    private final SpillEncoding encoding = new SpillEncoding();
    private int pageCount;

    SpillFile(Path directory) {
        this.directory = directory;
        try {
            this.channel = FileChannel.open(
                    Files.createTempFile(
                            Files.isDirectory(directory) ? directory : Files.createDirectories(directory),
                            "sluice-sort-",
                            ".spill"),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw failure(directory, e);
        }
    }

    /** Returns the bytes written. */
    long write(Iterator<Page> pages) {
        Lz4Compressor compressor = Lz4Compressor.create();
        try {
            DataOutputStream output = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel)));
            while (pages.hasNext()) {
                Slice plain = encoding.encode(pages.next());
                byte[] packed = new byte[compressor.maxCompressedLength(plain.length())];
                int length = compressor.compress(
                        plain.byteArray(), plain.byteArrayOffset(), plain.length(), packed, 0, packed.length);
                output.writeInt(plain.length());
                output.writeInt(length);
                output.writeInt(checksum(packed, length));
                output.write(packed, 0, length);
                pageCount++;
            }
            output.flush();
            long size = channel.position();
            channel.position(0);
            return size;
        } catch (IOException e) {
            throw failure(directory, e);
        }
    }

    /** Can be called once. */
    Iterator<Page> read() {
        DataInputStream input = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel)));
        Lz4Decompressor decompressor = Lz4Decompressor.create();
        return IntStream.range(0, pageCount)
                .mapToObj(_ -> readPage(input, decompressor))
                .iterator();
    }

    private Page readPage(DataInputStream input, Lz4Decompressor decompressor) {
        try {
            byte[] plain = new byte[input.readInt()];
            byte[] packed = new byte[input.readInt()];
            int checksum = input.readInt();
            input.readFully(packed);
            if (checksum != checksum(packed, packed.length)) {
                throw new IOException("the disk returned other bytes than it was given");
            }
            decompressor.decompress(packed, 0, packed.length, plain, 0, plain.length);
            return encoding.decode(Slices.wrappedBuffer(plain));
        } catch (IOException e) {
            throw failure(directory, e);
        }
    }

    private static int checksum(byte[] bytes, int length) {
        return Hashing.crc32c().hashBytes(bytes, 0, length).asInt();
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw failure(directory, e);
        }
    }

    private static TrinoException failure(Path directory, IOException cause) {
        return new TrinoException(
                SLUICE_BAD_WRITE,
                "Cannot spill sorted rows to %s: %s".formatted(directory, Failures.reason(cause)),
                cause);
    }
}
