package dev.sluice.cache.disk;

import io.airlift.slice.Slice;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;

/** The operations on entries' files that a failing disk can refuse or delay. */
public class Disk {
    private static final FileAttribute<?> PRIVATE_FILE =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
    private static final Set<PosixFilePermission> PRIVATE_FOLDER = PosixFilePermissions.fromString("rwx------");

    /** Nothing is synced: a file that a crash leaves torn fails its checks. */
    public void write(Path file, List<Slice> content) throws IOException {
        ByteBuffer[] buffers = content.stream().map(Slice::toByteBuffer).toArray(ByteBuffer[]::new);
        try (FileChannel channel = openPrivate(file, StandardOpenOption.CREATE_NEW)) {
            while (buffers[buffers.length - 1].hasRemaining()) {
                channel.write(buffers);
            }
        }
    }

    /** Fills each buffer from its position in the file. */
    public void read(Path file, long[] positions, byte[]... buffers) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            for (int index = 0; index < buffers.length; index++) {
                ByteBuffer buffer = ByteBuffer.wrap(buffers[index]);
                while (buffer.hasRemaining()) {
                    if (channel.read(buffer, positions[index] + buffer.position()) < 0) {
                        throw new EOFException(file + " is truncated");
                    }
                }
            }
        }
    }

    public void delete(Path file) throws IOException {
        Files.deleteIfExists(file);
    }

    static FileChannel openPrivate(Path file, StandardOpenOption creation) throws IOException {
        return FileChannel.open(file, Set.of(creation, StandardOpenOption.WRITE), PRIVATE_FILE);
    }

    /** Its parent is not created: a disk that was unmounted must not be replaced by the one beneath it. */
    static void ensurePrivateFolder(Path folder) throws IOException {
        if (Files.isDirectory(folder)) {
            Files.setPosixFilePermissions(folder, PRIVATE_FOLDER);
        } else {
            Files.createDirectory(folder, PosixFilePermissions.asFileAttribute(PRIVATE_FOLDER));
        }
    }
}
