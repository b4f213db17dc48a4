package dev.sluice.optimizeprocedure.convert;

import static dev.sluice.log.error.Failures.storeFailure;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import com.google.common.base.CharMatcher;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.optimizeprocedure.folder.Markers;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Tells a folder that is only empty from a location that names none. */
public final class MissingFolder {
    private static final Logger LOG = Logger.get(MissingFolder.class);
    private static final CharMatcher WILDCARDS = CharMatcher.anyOf("*?[{");

    private MissingFolder() {}

    /** @param hadFiles asked only on an object store, where a folder goes with its last file */
    public static void refuse(TableStorage storage, BooleanSupplier hadFiles) {
        try {
            Optional<String> reason = reason(storage.fileSystem(), storage.root(), hadFiles);
            if (reason.isPresent()) {
                throw new TrinoException(
                        INVALID_PROCEDURE_ARGUMENT,
                        "The location %s holds no files: %s".formatted(storage.root(), reason.get()));
            }
        } catch (IOException e) {
            throw storeFailure("look for", storage.root(), e);
        }
    }

    private static Optional<String> reason(TrinoFileSystem files, Location folder, BooleanSupplier hadFiles)
            throws IOException {
        Optional<Boolean> exists = files.directoryExists(folder);
        boolean isObjectStore = exists.isEmpty();
        if (exists.orElseGet(hadFiles::getAsBoolean)) {
            return Optional.empty();
        }
        if (!folder.path().isEmpty()) {
            TrinoInputFile file = files.newInputFile(folder);
            if (file.exists()) {
                return isObjectStore && file.length() == 0
                        ? Optional.empty()
                        : Optional.of(
                                "it is a file, not a folder. Give its folder, %s".formatted(folder.parentDirectory()));
            }
        }
        if (WILDCARDS.matchesAnyOf(folder.path())) {
            return Optional.of(
                    "it has a wildcard, but must name one folder. read_files and copy_into pick files below that by pattern, a regular expression");
        }
        if (!isObjectStore) {
            return Optional.of("the file or folder does not exist. Check its spelling");
        }
        return hasMarker(files, folder)
                ? Optional.empty()
                : Optional.of(
                        "the file or folder does not exist. Check its spelling or, if it is a new folder, put an empty file named .keep into it");
    }

    /** A marker whose name ends in a slash shows only in the listing of the folder above. */
    private static boolean hasMarker(TrinoFileSystem files, Location folder) {
        try {
            return files.newInputFile(folder.appendSuffix(Markers.FOLDER_SUFFIX))
                            .exists()
                    || files.listDirectories(folder.parentDirectory()).stream()
                            .anyMatch(listed -> listed.path().equals(folder.path() + "/"));
        } catch (IOException e) {
            // Credentials often reach only the folder itself.
            LOG.debug(e, "Cannot look for a marker of %s", folder);
            return false;
        }
    }
}
