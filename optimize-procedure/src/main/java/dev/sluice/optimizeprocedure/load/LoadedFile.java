package dev.sluice.optimizeprocedure.load;

import dev.sluice.optimizeprocedure.convert.SourceFolder;
import java.util.Optional;

/**
 * What the record of loads knows of a file.
 *
 * @param content empty if the file was recorded in version 1, which has only sizes
 */
public record LoadedFile(long size, Optional<Content> content) {
    /** @param stamp the file's {@linkplain SourceFolder.Entry#stamp stamp} when it had the {@linkplain FileChecksums checksum} */
    public record Content(long stamp, long checksum) {}

    public static LoadedFile of(SourceFolder.Entry file, long checksum) {
        return new LoadedFile(file.size(), Optional.of(new Content(file.stamp(), checksum)));
    }

    /** As far as both are known. */
    public boolean hasContentOf(LoadedFile other) {
        return size == other.size
                && (content.isEmpty()
                        || other.content.isEmpty()
                        || content.get().checksum() == other.content.get().checksum());
    }
}
