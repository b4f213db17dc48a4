package dev.sluice.optimizeprocedure.vacuum;

import dev.sluice.log.error.Failures;
import dev.sluice.optimizeprocedure.folder.StoredFile;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;

/** A listing in a temporary file, which goes with the process. It is written once, and then read any number of times. */
final class Spool implements AutoCloseable {
    private static final String NAME = "a temporary file for the listing";

    private final FileChannel channel;
    private final DataOutputStream output;
    private long count;

    Spool() {
        channel = Failures.ask(
                "use",
                NAME,
                () -> FileChannel.open(
                        Files.createTempFile("sluice-vacuum-", ".tmp"),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE));
        output = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel)));
    }

    synchronized void add(StoredFile file) {
        use(() -> {
            output.writeUTF(file.path());
            output.writeLong(file.size());
            output.writeLong(file.modifiedMillis());
            count++;
        });
    }

    synchronized void forEach(Consumer<StoredFile> consumer) {
        use(() -> {
            output.flush();
            DataInputStream input =
                    new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel.position(0))));
            for (long index = 0; index < count; index++) {
                consumer.accept(new StoredFile(input.readUTF(), input.readLong(), input.readLong()));
            }
        });
    }

    @Override
    public void close() {
        use(channel::close);
    }

    private static void use(Failures.Step step) {
        Failures.attempt("use", NAME, step);
    }
}
