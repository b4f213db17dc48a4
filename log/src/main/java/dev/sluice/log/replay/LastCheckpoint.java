package dev.sluice.log.replay;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.action.Seal;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.table.DeltaTable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The {@code _last_checkpoint} file. It tells where to start listing, and what a checkpoint had when it was written. One
 * that cannot be read is ignored.
 *
 * @param actions which the protocol requires of it
 * @param bytes the size of the checkpoint, unless that has sidecars
 */
public record LastCheckpoint(
        long version, OptionalLong actions, OptionalLong files, OptionalLong bytes, Optional<Seal> seal) {
    public static final String NAME = "_last_checkpoint";

    private static final String VERSION = "version";
    private static final String ACTIONS = "size";
    private static final String FILES = "numOfAddFiles";
    private static final int MAX_BYTES = 64 << 20;

    /** The version that it points at. */
    public static OptionalLong read(DeltaTable table) {
        return of(table).stream().mapToLong(LastCheckpoint::version).findFirst();
    }

    static Optional<LastCheckpoint> of(DeltaTable table) {
        try (InputStream input = table.log().open(NAME).newStream()) {
            byte[] content = input.readNBytes(MAX_BYTES);
            Optional<Seal> seal = Seal.read(content);
            JsonNode hint = LogJson.MAPPER.readTree(content);
            return LogJson.count(hint, VERSION).stream()
                    .mapToObj(version -> new LastCheckpoint(
                            version,
                            LogJson.count(hint, ACTIONS),
                            LogJson.count(hint, FILES),
                            hint.hasNonNull("v2Checkpoint") ? OptionalLong.empty() : LogJson.count(hint, "sizeInBytes"),
                            seal))
                    .findFirst();
        } catch (IOException | IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    /** It may be left from an earlier table in the same place, which only a seal can tell. */
    public boolean mayBeOfTable(String tableId) {
        return seal.map(found -> found.isOfTable(tableId)).orElse(true);
    }

    /** Whether a checkpoint was replaced since: by damage, or by a writer that made the same one again. */
    boolean recordsAnotherSize(Checkpoint checkpoint) {
        return version == checkpoint.version()
                && bytes.isPresent()
                && !checkpoint.isUuidNamed()
                && bytes.getAsLong()
                        != checkpoint.parts().stream().mapToLong(LogFile::size).sum();
    }

    /**
     * Points at a new checkpoint, unless it already points further.
     *
     * @param table a snapshot's, which knows its table
     */
    public static void advance(DeltaTable table, long version, long actionCount, long fileCount) throws IOException {
        String tableId = table.storage().cache().tableId().orElseThrow();
        if (of(table)
                .filter(hint -> hint.version() > version && hint.mayBeOfTable(tableId))
                .isEmpty()) {
            ObjectNode hint = LogJson.newObject()
                    .put(VERSION, version)
                    .put(ACTIONS, actionCount)
                    .put(FILES, fileCount);
            table.storage().logStore().replace(NAME, Seal.file(hint, version, tableId));
        }
    }
}
