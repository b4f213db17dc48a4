package dev.sluice.log.disk;

import dev.sluice.log.error.Failures;
import io.airlift.slice.Slice;
import io.trino.filesystem.Location;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.ref.Cleaner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.function.Predicate;

/** A catalog's share of a local folder. When it is full, the file that has lain unused for longest gives way. */
public final class DiskSpace {
    public static final DiskSpace NONE = new DiskSpace(Path.of(""), 0);

    private static final Cleaner CLEANER = Cleaner.create();

    private final Path directory;
    private final long maxBytes;
    /** By last use, the oldest first. */
    private final SequencedSet<Room> rooms = new LinkedHashSet<>();

    private long usedBytes;

    public DiskSpace(Path directory, long maxBytes) {
        this.directory = directory;
        this.maxBytes = maxBytes;
    }

    public boolean isEnabled() {
        return maxBytes > 0;
    }

    public synchronized long usedBytes() {
        return usedBytes;
    }

    /** A new file, which the caller has pinned. It is freed when it is discarded or no longer reachable. */
    public BlockFile create(Location table) {
        if (!isEnabled()) {
            throw failure("it is given no room", null);
        }
        try {
            // Only its owner may open a temporary file, and a moment later it has no name to open it by.
            Path path = Files.createTempFile(
                    Files.isDirectory(directory) ? directory : Files.createDirectories(directory),
                    "sluice-files-",
                    ".tmp");
            Room room;
            try {
                room = new Room(table, new RandomAccessFile(path.toFile(), "rw"));
            } finally {
                Files.delete(path);
            }
            synchronized (this) {
                rooms.add(room);
            }
            BlockFile file = new BlockFile(room);
            CLEANER.register(file, room::discard);
            return file;
        } catch (IOException e) {
            throw failure(Failures.reason(e), e);
        }
    }

    /** Frees the files of some tables, each as soon as nobody has it pinned. */
    public synchronized void discard(Predicate<Location> tables) {
        List.copyOf(rooms).stream().filter(room -> tables.test(room.table)).forEach(Room::discard);
    }

    private DiskCacheException failure(String reason, @Nullable Throwable cause) {
        return new DiskCacheException(directory, reason, cause);
    }

    /** One open file. It is no channel, which an interrupted query would close for all others. */
    final class Room {
        private final Location table;
        private final RandomAccessFile file;
        private long size;
        private int pins = 1;
        private volatile boolean discarded;

        private Room(Location table, RandomAccessFile file) {
            this.table = table;
            this.file = file;
        }

        /** Returns where the bytes lie. */
        long append(Slice bytes) {
            long offset = reserve(bytes.length());
            try {
                synchronized (file) {
                    file.seek(offset);
                    file.write(bytes.byteArray(), bytes.byteArrayOffset(), bytes.length());
                }
                return offset;
            } catch (IOException e) {
                throw failure(Failures.reason(e));
            }
        }

        private long reserve(int bytes) {
            long free = directory.toFile().getUsableSpace();
            synchronized (DiskSpace.this) {
                // At most half of what the disk has left for it, since others need room too.
                long limit = Math.min(maxBytes, (usedBytes + free) / 2);
                if (size + bytes <= limit) {
                    for (Room other : List.copyOf(rooms)) {
                        if (usedBytes + bytes > limit && other != this && other.pins == 0) {
                            other.discard();
                        }
                    }
                }
                if (usedBytes + bytes > limit || !rooms.contains(this)) {
                    throw failure("it has no room for more than %s bytes".formatted(limit));
                }
                usedBytes += bytes;
                size += bytes;
                return size - bytes;
            }
        }

        byte[] read(long offset, int length) {
            byte[] bytes = new byte[length];
            try {
                synchronized (file) {
                    file.seek(offset);
                    file.readFully(bytes);
                }
                return bytes;
            } catch (IOException e) {
                throw failure(Failures.reason(e));
            }
        }

        DiskCacheException failure(String reason) {
            return DiskSpace.this.failure(reason, null);
        }

        boolean isDiscarded() {
            return discarded;
        }

        void pin() {
            synchronized (DiskSpace.this) {
                pins++;
                if (rooms.remove(this)) {
                    rooms.add(this);
                }
            }
        }

        void unpin() {
            synchronized (DiskSpace.this) {
                pins--;
                closeIfUnused();
            }
        }

        void discard() {
            synchronized (DiskSpace.this) {
                discarded = true;
                closeIfUnused();
            }
        }

        private void closeIfUnused() {
            if (discarded && pins == 0 && rooms.remove(this)) {
                usedBytes -= size;
                // Not during a read, which could then get the bytes of whichever file is opened next.
                synchronized (file) {
                    try {
                        file.close();
                    } catch (IOException _) {
                        // Nothing in it is wanted any more.
                    }
                }
            }
        }
    }
}
