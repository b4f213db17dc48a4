package dev.sluice.cache.disk;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import jakarta.annotation.Nullable;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;

/** The cache's own folder in a configured directory, locked for as long as it is used. Nothing beside it is touched. */
final class OwnedFolder implements Closeable {
    private static final String NAME = "sluice-cache";
    // Closing any channel to a file ends all of the process's locks on it. So a second catalog of this process must
    // never open the lock that keeps other processes out, and the first lock stops it before.
    private static final List<String> LOCKS = List.of("catalog.lock", "server.lock");

    private final Path root;
    private final Path entries;
    private final List<FileChannel> locks = new ArrayList<>();
    private @Nullable Object lockIdentity;

    private OwnedFolder(Path root, String format) {
        this.root = root;
        this.entries = root.resolve(format);
    }

    /** @throws DirectoryInUseException if someone else holds it */
    static OwnedFolder acquire(Path directory, String format) throws IOException {
        OwnedFolder folder = new OwnedFolder(directory.resolve(NAME), format);
        try {
            folder.lock();
            return folder;
        } catch (IOException | RuntimeException e) {
            folder.close();
            throw e;
        }
    }

    private void lock() throws IOException {
        Disk.ensurePrivateFolder(root);
        for (String name : LOCKS) {
            locks.add(Disk.openPrivate(root.resolve(name), StandardOpenOption.CREATE));
            try {
                if (locks.getLast().tryLock() == null) {
                    throw new DirectoryInUseException(root.getParent());
                }
            } catch (OverlappingFileLockException _) {
                throw new DirectoryInUseException(root.getParent());
            }
        }
        Disk.ensurePrivateFolder(entries);
        lockIdentity = currentLockIdentity();
    }

    Path entries() {
        return entries;
    }

    /** False once the folder has been removed or replaced. */
    boolean isIntact() {
        try {
            return Objects.equals(lockIdentity, currentLockIdentity()) && Files.isDirectory(entries);
        } catch (IOException _) {
            return false;
        }
    }

    private @Nullable Object currentLockIdentity() throws IOException {
        return Files.readAttributes(root.resolve(LOCKS.getLast()), BasicFileAttributes.class)
                .fileKey();
    }

    /** Entries of another version or encryption key can be neither read nor left to outlive their expiry. */
    void deleteOtherFormats() throws IOException {
        for (Path child : list(root)) {
            if (!child.equals(entries) && !LOCKS.contains(child.getFileName().toString())) {
                MoreFiles.deleteRecursively(child, RecursiveDeleteOption.ALLOW_INSECURE);
            }
        }
    }

    void forEachFile(ObjLongConsumer<Path> visitor) throws IOException {
        Files.walkFileTree(entries, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                visitor.accept(file, attributes.size());
                return FileVisitResult.CONTINUE;
            }
        });
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> children = Files.list(folder)) {
            return children.toList();
        }
    }

    @Override
    public void close() throws IOException {
        for (FileChannel lock : locks.reversed()) {
            lock.close();
        }
    }
}
