package dev.sluice.optimizeprocedure.vacuum;

import static dev.sluice.log.error.Failures.storeFailure;

import dev.sluice.optimizeprocedure.folder.StoredFile;
import io.trino.spi.TrinoException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;

/** A listing in a temporary file, which goes with the process. It is written once, and then read any number of times. */
final class Spool implements AutoCloseable {
    private final FileChannel channel;
    private final DataOutputStream output;
    private long count;

    Spool() {
        try {
            channel = FileChannel.open(
                    Files.createTempFile("sluice-vacuum-", ".tmp"),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw failure(e);
        }
        output = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel)));
    }

    synchronized void add(StoredFile file) {
        try {
            output.writeUTF(file.path());
            output.writeLong(file.size());
            output.writeLong(file.modifiedMillis());
            count++;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    synchronized void forEach(Consumer<StoredFile> consumer) {
        try {
            output.flush();
            DataInputStream input =
                    new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel.position(0))));
            for (long index = 0; index < count; index++) {
                consumer.accept(new StoredFile(input.readUTF(), input.readLong(), input.readLong()));
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static TrinoException failure(IOException cause) {
        return storeFailure("use", "a temporary file for the listing", cause);
    }
}
