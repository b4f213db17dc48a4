package dev.sluice.optimizeprocedure.load;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.error.Failures;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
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
 * @param files by their locations
 */
record LoadSegment(List<Reference> earlier, Map<String, LoadedFile> files) {
    private static final int VERSION = 2;
    static final String FOLDER = "loads";
    private static final Pattern NAME = Pattern.compile("load-(\\d{1,18})\\.json\\.gz");

    record Reference(long id, int files) {}

    static Location location(TableStorage storage, long id) {
        return SideFiles.own(storage).location(name(id));
    }

    private static String name(long id) {
        return "%s/load-%s.json.gz".formatted(FOLDER, id);
    }

    static Optional<Long> idOf(String fileName) {
        return Optional.of(NAME.matcher(fileName)).filter(Matcher::matches).map(name -> Long.parseLong(name.group(1)));
    }

    static LoadSegment read(TableStorage storage, long id) {
        return read(storage, id, OptionalInt.empty());
    }

    static LoadSegment read(TableStorage storage, Reference reference) {
        return read(storage, reference.id(), OptionalInt.of(reference.files()));
    }

    private static LoadSegment read(TableStorage storage, long id, OptionalInt fileCount) {
        Location file = location(storage, id);
        try {
            byte[] bytes = SideFiles.own(storage)
                    .readBytes(name(id), Integer.MAX_VALUE)
                    .orElseThrow(FileNotFoundException::new);
            JsonNode json =
                    LogJson.MAPPER.readTree(new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes());
            int version = json.path("version").asInt();
            if (version < 1 || version > VERSION) {
                throw new TrinoException(
                        SLUICE_UNSUPPORTED_FEATURE,
                        "The record of loaded files %s has version %s, and this Sluice reads up to version %s"
                                .formatted(file, json.path("version"), VERSION));
            }
            List<Reference> earlier = new ArrayList<>();
            json.required("earlier")
                    .forEach(other -> earlier.add(new Reference(
                            other.required("id").longValue(),
                            other.required("files").intValue())));
            JsonNode files = json.required("files");
            if (version > 1) {
                checkArgument(json.required("id").longValue() == id, "it is the segment %s", json.get("id"));
                return new LoadSegment(earlier, parse(files));
            }
            // Without an id, these are all the signs of a segment in another's place.
            LoadSegment segment = new LoadSegment(earlier, parseFirstVersion(storage, files));
            checkArgument(earlier.stream().allMatch(other -> other.id() < id), "it is a later segment");
            fileCount.ifPresent(count -> checkArgument(
                    count == files.size() || count == segment.files().size(), "it should list %s files", count));
            return segment;
        } catch (IOException | RuntimeException e) {
            throw Failures.readFailure("record of loaded files", file, SLUICE_INVALID_LOG, e);
        }
    }

    private static Map<String, LoadedFile> parse(JsonNode entries) {
        Map<String, LoadedFile> files = new HashMap<>();
        entries.forEachEntry((name, entry) -> files.put(
                name,
                new LoadedFile(
                        entry.required("size").longValue(),
                        Optional.ofNullable(entry.get("checksum"))
                                .map(checksum -> new LoadedFile.Content(
                                        entry.required("stamp").longValue(),
                                        HexFormat.fromHexDigitsToLong(checksum.asText()))))));
        return files;
    }

    /** It has only sizes, and keeps more of how a store was spelled, such as {@code wasb://} or a missing port. */
    private static Map<String, LoadedFile> parseFirstVersion(TableStorage storage, JsonNode entries) {
        Map<String, String> folders = new HashMap<>();
        Map<String, LoadedFile> files = new HashMap<>();
        entries.forEachEntry((name, size) -> {
            int end = name.lastIndexOf('/') + 1;
            String folder = folders.computeIfAbsent(
                    name.substring(0, end),
                    text -> text.startsWith("file:///")
                            ? text
                            : TableLocation.of(storage, Location.of(text)).toString());
            files.put(folder + name.substring(end), new LoadedFile(size.longValue(), Optional.empty()));
        });
        return files;
    }

    /** Returns false if a segment has that id, which after a lost reply may be this one. */
    boolean create(TableStorage storage, long id) {
        ObjectNode json = LogJson.newObject().put("version", VERSION).put("id", id);
        ArrayNode references = json.putArray("earlier");
        earlier.forEach(other -> references.addObject().put("id", other.id()).put("files", other.files()));
        ObjectNode entries = json.putObject("files");
        new TreeMap<>(files).forEach((name, file) -> {
            ObjectNode entry = entries.putObject(name).put("size", file.size());
            file.content()
                    .ifPresent(content -> entry.put("stamp", content.stamp())
                            .put("checksum", HexFormat.of().toHexDigits(content.checksum())));
        });
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream output = new GZIPOutputStream(bytes)) {
            LogJson.MAPPER.writeValue(output, json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return SideFiles.own(storage).create(name(id), bytes.toByteArray());
    }

    /** The ids of the whole record, this segment's last. */
    List<Long> chain(long ownId) {
        return Stream.concat(earlier.stream().map(Reference::id), Stream.of(ownId))
                .toList();
    }
}
