package dev.sluice.log.segment;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.storage.TableStorage;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;

/** The {@code _last_checkpoint} file. It only tells where to start listing, so any fault in it is ignored. */
public final class LastCheckpoint {
    private static final String NAME = "_last_checkpoint";
    private static final int MAX_BYTES = 64 << 20;

    private LastCheckpoint() {}

    public static OptionalLong read(TableStorage storage) {
        try (InputStream input =
                storage.fileSystem().newInputFile(storage.logFile(NAME)).newStream()) {
            JsonNode version =
                    LogJson.MAPPER.readTree(input.readNBytes(MAX_BYTES)).path("version");
            return version.canConvertToLong() && version.longValue() >= 0
                    ? OptionalLong.of(version.longValue())
                    : OptionalLong.empty();
        } catch (IOException | IllegalArgumentException _) {
            return OptionalLong.empty();
        }
    }

    /** Points at a new checkpoint, unless it already points further. */
    public static void advance(TableStorage storage, long version, long actionCount, long fileCount)
            throws IOException {
        if (read(storage).orElse(-1) < version) {
            ObjectNode hint = LogJson.newObject()
                    .put("version", version)
                    .put("size", actionCount)
                    .put("numOfAddFiles", fileCount);
            storage.logStore().replace(NAME, (hint + "\n").getBytes(UTF_8));
        }
    }
}
