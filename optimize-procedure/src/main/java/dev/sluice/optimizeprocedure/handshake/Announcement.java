package dev.sluice.optimizeprocedure.handshake;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.Job;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/**
 * A job's word that it is about to delete files. It announces and then reads the {@link Claim claims}; a claimant
 * writes its claim and then reads the announcements. So at least one of the two sees the other.
 */
public final class Announcement {
    /** The cut-off of a table that is being dropped. */
    public static final long ALL_VERSIONS = Long.MAX_VALUE;

    private static final String PREFIX = "vacuum/running-";

    private final SideFiles notes;
    private final String name = PREFIX + UUID.randomUUID() + ".json";
    private final Lease lease;

    /** @param cutoffVersion the oldest version that stays whole */
    record Running(String job, long cutoffVersion, long expires) {
        static Running parse(JsonNode note) {
            return new Running(
                    SideFiles.text(note, "job"),
                    SideFiles.number(note, "cutoffVersion"),
                    SideFiles.number(note, "expires"));
        }

        boolean hasExpired(TableFolder table) {
            return expires < table.now();
        }

        TrinoException conflict() {
            return new TrinoException(
                    StandardErrorCode.TRANSACTION_CONFLICT,
                    "The %s may be deleting files that this statement needs. Try again when it has ended or, if it was killed, after %s"
                            .formatted(job, Instant.ofEpochMilli(expires)));
        }
    }

    private Announcement(TableFolder table, long cutoffVersion, Job job) {
        this.notes = table.notes();
        this.lease = new Lease(
                table,
                job,
                expires -> notes.write(
                        name,
                        SideFiles.blank()
                                .put("job", job.description())
                                .put("cutoffVersion", cutoffVersion)
                                .put("expires", expires)));
    }

    /** @param cutoffVersion the oldest version that stays whole */
    public static Announcement make(TableFolder table, long cutoffVersion, Job job) {
        Announcement announcement = new Announcement(table, cutoffVersion, job);
        try {
            announcement.lease.start();
        } catch (RuntimeException e) {
            // The write may have been cancelled only after it took effect.
            announcement.withdraw();
            throw e;
        }
        return announcement;
    }

    /** For when no request to delete can still be on its way. */
    public void withdraw() {
        lease.end();
        notes.deleteQuietly(name);
    }

    static List<Running> running(TableFolder table) {
        SideFiles notes = table.notes();
        return table.noteNames(PREFIX).stream()
                .flatMap(name -> notes.read(name, Running::parse).stream())
                .filter(running -> !running.hasExpired(table))
                .toList();
    }

    /** Removes what killed jobs have left. */
    public static void removeExpired(TableFolder table) {
        SideFiles notes = table.notes();
        table.noteNames(PREFIX).stream()
                .filter(name -> notes.readIfUsable(name, Running::parse)
                        .filter(running -> running.hasExpired(table))
                        .isPresent())
                .forEach(notes::deleteQuietly);
    }
}
