package dev.sluice.log.storage;

import dev.sluice.log.error.Failures;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

public final class LocalDisk {
    private static final int MAX_LINKS = 40;

    private LocalDisk() {}

    /** An absolute path with its links resolved, as far as it exists. A link counts even before its target is made. */
    static Path realPath(Path absolute) {
        Path path = absolute;
        for (int links = 0; links < MAX_LINKS; links++) {
            Path existing = path;
            Path rest = Path.of("");
            while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS)) {
                rest = existing.getFileName().resolve(rest);
                existing = existing.getParent();
            }
            try {
                if (Files.exists(existing)) {
                    return existing.toRealPath().resolve(rest).normalize();
                }
                path = existing.resolveSibling(Files.readSymbolicLink(existing)).resolve(rest);
            } catch (NoSuchFileException _) {
                // Deleted just now, so the next round stops higher up.
            } catch (IOException e) {
                throw Failures.storeFailure("resolve", absolute, e);
            }
        }
        // Links in a circle lead to no folder.
        return absolute;
    }

    /** Makes a file's content, or a folder's entries, survive a power cut. */
    public static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }
}
