package dev.sluice.optimizeprocedure.folder;

import dev.sluice.log.error.Failures;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The empty file that a {@code CREATE TABLE AS} keeps in its folder until it has committed. It proves that the files with the
 * same statement's id in their names belong to no table. Names alone cannot: a table that has lost its log has such files too.
 *
 * @param statement the {@linkplain dev.sluice.log.storage.FileIds#prefix text} that the statement puts into its files' names
 */
public record CreateMark(String statement) {
    private static final Pattern STATEMENT = Pattern.compile("[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-");

    /** That of the statement that opened the storage. */
    public static CreateMark of(TableStorage storage) {
        return new CreateMark(storage.fileIds().prefix());
    }

    /** The mark that would vouch for a file. A mark vouches for itself. */
    public static Optional<CreateMark> forFile(String path) {
        return STATEMENT
                .matcher(TableFolder.fileName(path))
                .results()
                .findFirst()
                .map(MatchResult::group)
                .map(CreateMark::new);
    }

    /** Not hidden, so that a vacuum takes it along with the files that it vouches for. */
    public String name() {
        return "sluice-create-" + statement + "v1";
    }

    public Location in(TableStorage storage) {
        return storage.root().appendPath(name());
    }

    public void write(TableStorage storage) {
        Failures.attempt(
                "write",
                in(storage),
                () -> storage.fileSystem().newOutputFile(in(storage)).createOrOverwrite(new byte[0]));
    }
}
