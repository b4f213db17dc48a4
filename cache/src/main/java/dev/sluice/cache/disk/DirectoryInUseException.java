package dev.sluice.cache.disk;

import java.nio.file.Path;

/** Another catalog or server holds a cache directory. */
public final class DirectoryInUseException extends IllegalStateException {
    DirectoryInUseException(Path directory) {
        super("The cache directory %s is in use by another catalog or server. Give each a directory of its own."
                .formatted(directory));
    }
}
