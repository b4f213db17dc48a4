package dev.sluice.optimizeprocedure.handshake;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * One file under {@code _delta_log/_sluice/clones/}: someone else needs files of this table.
 *
 * @param folder the table's folder as the claimant spells it, which may be through a link or another mount
 * @param cloneTable the table that needs them for as long as it lives
 * @param pending the job that needs them until it has committed
 */
record ClaimRecord(String name, String folder, Optional<CloneIdentity> cloneTable, Optional<Pending> pending) {
    private static final String PREFIX = "clones/claim-";

    /** @param needs the version whose files the job needs; empty if it may need any file */
    record Pending(String job, long expires, Optional<Version> needs) {
        TrinoException conflict() {
            return new TrinoException(
                    StandardErrorCode.TRANSACTION_CONFLICT,
                    "The %s may need any file of this table. Try again when it has ended or, if it was killed, after %s"
                            .formatted(job, Instant.ofEpochMilli(expires)));
        }
    }

    record Version(String tableUri, long number) {}

    static String newName() {
        return PREFIX + UUID.randomUUID() + ".json";
    }

    /** A record that goes meanwhile may have given way to one that the listing missed. */
    static List<ClaimRecord> readAll(TableFolder table) {
        SideFiles notes = table.notes();
        Map<String, Optional<ClaimRecord>> records = new LinkedHashMap<>();
        boolean someWent = true;
        while (someWent) {
            someWent = false;
            for (String name : table.noteNames(PREFIX)) {
                if (!records.containsKey(name)) {
                    Optional<ClaimRecord> record = notes.read(name, note -> parse(name, note));
                    records.put(name, record);
                    someWent |= record.isEmpty();
                }
            }
        }
        return records.values().stream().flatMap(Optional::stream).toList();
    }

    /** The records in a table of the clone in one folder. */
    static List<ClaimRecord> ofClone(TableFolder table, TableLocation clone) {
        return readAll(table).stream()
                .filter(record -> record.cloneTable()
                        .filter(other -> table.locationOf(other.uri()).equals(clone))
                        .isPresent())
                .toList();
    }

    private static ClaimRecord parse(String name, JsonNode note) {
        checkArgument(note.has("clone") || note.has("pending"), "it names no clone and no job");
        return new ClaimRecord(
                name,
                SideFiles.text(note, "folder"),
                note.optional("clone")
                        .map(clone -> new CloneIdentity(
                                SideFiles.text(clone, "schema"),
                                SideFiles.text(clone, "table"),
                                SideFiles.text(clone, "location"),
                                SideFiles.text(clone, "tableId"))),
                note.optional("pending")
                        .map(job -> new Pending(
                                SideFiles.text(job, "job"),
                                SideFiles.number(job, "expires"),
                                job.optional("needs")
                                        .map(needs -> new Version(
                                                SideFiles.text(needs, "location"),
                                                SideFiles.number(needs, "version"))))));
    }

    void write(TableFolder table) {
        ObjectNode note = SideFiles.blank().put("folder", folder);
        cloneTable.ifPresent(clone -> note.putObject("clone")
                .put("schema", clone.schema())
                .put("table", clone.table())
                .put("location", clone.uri())
                .put("tableId", clone.tableId()));
        pending.ifPresent(job -> {
            ObjectNode node = note.putObject("pending").put("job", job.job()).put("expires", job.expires());
            job.needs()
                    .ifPresent(needs -> node.putObject("needs")
                            .put("location", needs.tableUri())
                            .put("version", needs.number()));
        });
        table.notes().write(name, note);
    }

    Optional<Pending> running(TableFolder table) {
        return pending.filter(job -> job.expires() >= table.now());
    }
}
