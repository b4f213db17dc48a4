package dev.sluice.optimizeprocedure.handshake;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sluice.optimizeprocedure.folder.Notes;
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

    private static final String FOLDER = "vacuum";
    private static final String PREFIX = "running-";

    private final Notes notes;
    private final String name = "%s/%s%s.json".formatted(FOLDER, PREFIX, UUID.randomUUID());
    private final Lease lease;

    /** @param cutoffVersion the oldest version that stays whole */
    record Running(String job, long cutoffVersion, long expires) {
        static Running parse(JsonNode note) {
            return new Running(
                    Notes.text(note, "job"), Notes.number(note, "cutoffVersion"), Notes.number(note, "expires"));
        }

        boolean hasExpired() {
            return expires < System.currentTimeMillis();
        }

        TrinoException conflict() {
            return new TrinoException(
                    StandardErrorCode.TRANSACTION_CONFLICT,
                    "The %s may be deleting files that this statement needs. Try again when it has ended or, if it was killed, after %s"
                            .formatted(job, Instant.ofEpochMilli(expires)));
        }
    }

    private Announcement(TableFolder table, long cutoffVersion, Job job) {
        this.notes = new Notes(table);
        this.lease = new Lease(
                job,
                expires -> notes.write(
                        name,
                        Notes.blank()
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
        notes.remove(name);
    }

    static List<Running> running(TableFolder table) {
        Notes notes = new Notes(table);
        return notes.list(FOLDER, PREFIX).stream()
                .flatMap(name -> notes.read(name, Running::parse).stream())
                .filter(running -> !running.hasExpired())
                .toList();
    }

    /** Removes what killed jobs have left. */
    public static void removeExpired(TableFolder table) {
        Notes notes = new Notes(table);
        notes.list(FOLDER, PREFIX).stream()
                .filter(name -> notes.readIfUsable(name, Running::parse)
                        .filter(Running::hasExpired)
                        .isPresent())
                .forEach(notes::remove);
    }
}
