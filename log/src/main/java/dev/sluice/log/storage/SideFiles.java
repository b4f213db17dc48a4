package dev.sluice.log.storage;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.sluice.log.error.Failures.storeFailure;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.concurrent.Interrupts;
import dev.sluice.log.error.Failures;
import dev.sluice.log.json.LogJson;
import io.airlift.log.Logger;
import io.trino.filesystem.FileMayHaveAlreadyExistedException;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Files in the log's folder that are no part of the log. No engine's vacuum looks there, and a reader sees each of them
 * whole or not at all. A <em>note</em> is a small one in JSON that carries the version of its format.
 */
public record SideFiles(TableStorage storage, Location base, String prefix) {
    private static final Logger LOG = Logger.get(SideFiles.class);
    private static final String FORMAT = "formatVersion";
    private static final int FORMAT_VERSION = 1;
    private static final int MAX_NOTE_BYTES = 1 << 20;

    /** Below the log's folder. */
    public static final String OWN_FOLDER = "_sluice/";

    /** Those that only Sluice knows. */
    public static SideFiles own(TableStorage storage) {
        return new SideFiles(storage, storage.logDirectory(), OWN_FOLDER);
    }

    /** Those that other engines read too, whose names count from the log's folder. */
    public static SideFiles shared(TableStorage storage) {
        return new SideFiles(storage, storage.logDirectory(), "");
    }

    /** Files of the same kind for a folder that is no table's, such as a schema's. */
    public static SideFiles below(TableStorage storage, String folder) {
        return new SideFiles(storage, storage.root(), folder + "/");
    }

    public Location location(String name) {
        return base.appendPath(prefix + name);
    }

    /** Empty only if the file is proved absent. A longer one is cut off. */
    public Optional<byte[]> readBytes(String name, int maxBytes) {
        try (InputStream input =
                storage.fileSystem().newInputFile(location(name)).newStream()) {
            return Optional.of(input.readNBytes(maxBytes));
        } catch (FileNotFoundException _) {
            return Optional.empty();
        } catch (IOException e) {
            throw storeFailure("read", location(name), e);
        }
    }

    public void replace(String name, byte[] content) {
        Failures.attempt("write", location(name), () -> storage.storeAt(base).replace(prefix + name, content));
    }

    /** Returns false if a file has that name, which after a lost reply may be this one. */
    public boolean create(String name, byte[] content) {
        try {
            storage.storeAt(base).createExclusive(prefix + name, content);
            return true;
        } catch (FileAlreadyExistsException | FileMayHaveAlreadyExistedException _) {
            return false;
        } catch (IOException e) {
            throw storeFailure("write", location(name), e);
        }
    }

    /** The files directly in a folder, sorted by their names in it. */
    public List<ListedFile> list(String folder) {
        return Failures.ask("list", location(folder), () -> storage.list(location(folder)));
    }

    public void delete(String name) {
        Failures.attempt("delete", location(name), () -> storage.fileSystem().deleteFile(location(name)));
    }

    /** For a file that does no harm if it stays. Never fails, and works on a cancelled thread. */
    public void deleteQuietly(String name) {
        Interrupts.setAside(() -> {
            try {
                delete(name);
            } catch (RuntimeException e) {
                LOG.warn(e, "Cannot delete %s", location(name));
            }
        });
    }

    /** The start of every note. */
    public static ObjectNode blank() {
        return LogJson.newObject().put(FORMAT, FORMAT_VERSION);
    }

    public void write(String name, ObjectNode note) {
        replace(name, (note + "\n").getBytes(UTF_8));
    }

    /** Empty only if the note is proved absent. One that cannot be read or understood is an error. */
    public <T> Optional<T> read(String name, Function<JsonNode, T> parser) {
        return readBytes(name, MAX_NOTE_BYTES)
                .map(content -> parse(location(name).toString(), content, parser));
    }

    /** @param source where the note is kept, which need not be a file */
    public static <T> T parse(String source, byte[] content, Function<JsonNode, T> parser) {
        try {
            JsonNode note = LogJson.MAPPER.readTree(content);
            if (number(note, FORMAT) != FORMAT_VERSION) {
                throw new TrinoException(
                        SLUICE_UNSUPPORTED_FEATURE,
                        "%s has format version %s, and this release of Sluice reads only %s"
                                .formatted(source, note.path(FORMAT), FORMAT_VERSION));
            }
            return parser.apply(note);
        } catch (IOException | IllegalArgumentException e) {
            throw new TrinoException(SLUICE_INVALID_LOG, "%s is corrupt: %s".formatted(source, Failures.reason(e)), e);
        }
    }

    /** For a note whose loss costs only time. */
    public <T> Optional<T> readIfUsable(String name, Function<JsonNode, T> parser) {
        try {
            return read(name, parser);
        } catch (TrinoException e) {
            LOG.warn("Ignoring a file: %s", e.getMessage());
            return Optional.empty();
        }
    }

    public static String text(JsonNode note, String field) {
        checkArgument(note.path(field).isTextual(), "it has no text %s", field);
        return note.path(field).textValue();
    }

    public static long number(JsonNode note, String field) {
        checkArgument(note.path(field).canConvertToLong(), "it has no number %s", field);
        return note.path(field).longValue();
    }
}
