package dev.sluice.log.storage;

import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The log on an object store, where a conditional PUT is the commit and an object appears only when whole. */
record ObjectLogStore(TrinoFileSystem fileSystem, Location directory) implements LogStore {
    private static final long MAX_ARRAY_BYTES =
            Math.min(Integer.MAX_VALUE - 8, Runtime.getRuntime().maxMemory() / 4);
    private static final long SMALL_SPOOL_BYTES = 1 << 20;

    @Override
    public void createExclusive(String name, byte[] content) throws IOException {
        fileSystem.newOutputFile(directory.appendPath(name)).createExclusive(content);
    }

    @Override
    public void createExclusive(String name, Path content) throws IOException {
        StoreKind kind = StoreKind.of(directory);
        if (kind.streamsExclusively()) {
            upload(content, directory.appendPath(name));
        } else if (kind.isS3() && Files.size(content) > SpooledPut.MAX_BYTES) {
            MultipartPut.send(fileSystem, directory.appendPath(name), content);
        } else if (kind.isS3() && Files.size(content) > SMALL_SPOOL_BYTES) {
            SpooledPut.send(fileSystem, directory.appendPath(name), content);
        } else {
            createExclusive(name, Files.readAllBytes(content));
        }
    }

    @Override
    public long maxSpoolBytes() {
        StoreKind kind = StoreKind.of(directory);
        return kind.isS3() || kind.streamsExclusively() ? Long.MAX_VALUE : MAX_ARRAY_BYTES;
    }

    @Override
    public void replace(String name, byte[] content) throws IOException {
        fileSystem.newOutputFile(directory.appendPath(name)).createOrOverwrite(content);
    }

    @Override
    public void publish(String name, Content content) throws IOException {
        // Closing an upload completes it and Trino offers no abort, so the content is first made whole on local disk.
        Path spooled = Files.createTempFile("sluice-", ".tmp");
        try {
            try (OutputStream output = new BufferedOutputStream(Files.newOutputStream(spooled))) {
                content.writeTo(output);
            }
            upload(spooled, directory.appendPath(name));
        } catch (FileAlreadyExistsException _) {
            // Another writer published the same state first.
        } finally {
            Files.deleteIfExists(spooled);
        }
    }

    private void upload(Path source, Location target) throws IOException {
        // Left open on failure, since closing would publish the part that was sent.
        OutputStream output = fileSystem.newOutputFile(target).create();
        Files.copy(source, output);
        output.close();
    }
}
