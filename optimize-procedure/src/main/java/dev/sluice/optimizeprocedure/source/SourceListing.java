package dev.sluice.optimizeprocedure.source;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import dev.sluice.optimizeprocedure.convert.MissingFolder;
import dev.sluice.optimizeprocedure.convert.SourceFolder;
import dev.sluice.optimizeprocedure.convert.SourceFolder.Entry;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The files that a statement means. Finding none is a mistake, unless the folder is there and empty, or has had such files. */
public final class SourceListing {
    private SourceListing() {}

    /**
     * @param pattern must match the whole path below the folder
     * @param hadFiles whether files are known to have been there whose paths pass a test
     */
    public static List<Entry> of(SourceFolder folder, Optional<String> pattern, Predicate<Predicate<String>> hadFiles) {
        List<Entry> all = folder.list();
        if (all.isEmpty() && folder.onlyFile().isEmpty()) {
            MissingFolder.refuse(folder.storage(), () -> hadFiles.test(_ -> true));
        }
        if (all.isEmpty() || pattern.isEmpty()) {
            return all;
        }
        Predicate<String> wanted = Pattern.compile(pattern.get()).asMatchPredicate();
        List<Entry> matching =
                all.stream().filter(file -> wanted.test(file.path())).toList();
        if (matching.isEmpty() && !hadFiles.test(wanted)) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    ("The pattern '%s' matches none of the %s files in %s. "
                                    + "It is a regular expression, not a glob, and must match a whole path below the folder, such as %s")
                            .formatted(
                                    pattern.get(),
                                    all.size(),
                                    folder.storage().root(),
                                    all.getFirst().path()));
        }
        return matching;
    }
}
