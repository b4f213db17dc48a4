package dev.sluice.optimizeprocedure.load;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_WRITE;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.FileMayHaveAlreadyExistedException;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * One immutable file of the record of loads.
 *
 * @param earlier the segments that, with this one, make up the whole record; oldest first
 * @param files the size of each loaded file, by its location
 */
record LoadSegment(int version, List<Reference> earlier, Map<String, Long> files) {
    static final int VERSION = 1;
    static final String FOLDER = "_sluice/loads";
    private static final Pattern NAME = Pattern.compile("load-(\\d{1,18})\\.json\\.gz");

    record Reference(long id, int files) {}

    static String name(long id) {
        return "%s/load-%s.json.gz".formatted(FOLDER, id);
    }

    static Optional<Long> idOf(Location file) {
        return Optional.of(NAME.matcher(file.fileName()))
                .filter(Matcher::matches)
                .map(name -> Long.parseLong(name.group(1)));
    }

    static LoadSegment read(TableStorage storage, long id) {
        Location file = storage.logFile(name(id));
        try {
            byte[] bytes = StorageException.request(() -> {
                try (InputStream input = storage.fileSystem().newInputFile(file).newStream()) {
                    return input.readAllBytes();
                }
            });
            JsonNode json =
                    LogJson.MAPPER.readTree(new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes());
            if (json.path("version").asInt() != VERSION) {
                throw new TrinoException(
                        SLUICE_UNSUPPORTED_FEATURE,
                        "The record of loaded files %s has version %s, and this Sluice reads version %s"
                                .formatted(file, json.path("version"), VERSION));
            }
            List<Reference> earlier = new ArrayList<>();
            json.required("earlier")
                    .forEach(other -> earlier.add(new Reference(
                            other.required("id").longValue(),
                            other.required("files").intValue())));
            Map<String, Long> files = new HashMap<>();
            json.required("files")
                    .properties()
                    .forEach(entry -> files.put(entry.getKey(), entry.getValue().longValue()));
            return new LoadSegment(VERSION, earlier, files);
        } catch (IOException | RuntimeException e) {
            throw Failures.readFailure("record of loaded files", file, SLUICE_INVALID_LOG, e);
        }
    }

    /** Returns false if a segment has that id, which after a lost reply may be this one. */
    boolean create(TableStorage storage, long id) {
        ObjectNode json = LogJson.newObject().put("version", version);
        ArrayNode references = json.putArray("earlier");
        earlier.forEach(other -> references.addObject().put("id", other.id()).put("files", other.files()));
        new TreeMap<>(files).forEach(json.putObject("files")::put);
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (OutputStream output = new GZIPOutputStream(bytes)) {
                output.write(LogJson.MAPPER.writeValueAsBytes(json));
            }
            storage.logStore().createExclusive(name(id), bytes.toByteArray());
            return true;
        } catch (FileAlreadyExistsException | FileMayHaveAlreadyExistedException _) {
            return false;
        } catch (IOException e) {
            throw new TrinoException(
                    SLUICE_BAD_WRITE,
                    "Cannot write %s: %s".formatted(storage.logFile(name(id)), Failures.reason(e)),
                    e);
        }
    }

    /** The ids of the whole record, this segment's last. */
    List<Long> chain(long ownId) {
        return Stream.concat(earlier.stream().map(Reference::id), Stream.of(ownId))
                .toList();
    }
}
