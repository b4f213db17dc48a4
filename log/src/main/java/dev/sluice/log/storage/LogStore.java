package dev.sluice.log.storage;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The atomic writes that a log's folder needs, which each kind of store makes in its own way. */
public interface LogStore {

    /**
     * Creates a file whole, unless one has that name.
     *
     * @throws FileAlreadyExistsException if one has; any other failure leaves open whether the file was created
     */
    void createExclusive(String name, byte[] content) throws IOException;

    /** A new, empty local file in which to put together the content for a name. The caller deletes it. */
    default Path newSpool(String name) throws IOException {
        return Files.createTempFile("sluice-", ".tmp");
    }

    /** Creates a file as above, with the content of a {@linkplain #newSpool spool}. */
    void createExclusive(String name, Path content) throws IOException;

    /** The size of the largest spool that this server can publish. */
    default long maxSpoolBytes() {
        return Long.MAX_VALUE;
    }

    /** Creates or replaces a file, so that a reader sees all of the old content or all of the new. */
    void replace(String name, byte[] content) throws IOException;

    /** Streams a file that appears only once it is whole. If one has that name already, either may stay. */
    void publish(String name, Content content) throws IOException;

    interface Content {
        /** Writes everything and may close the stream. */
        void writeTo(OutputStream output) throws IOException;
    }
}
