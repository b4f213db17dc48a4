package dev.sluice.optimizeprocedure.handshake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.Job;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** The tables in which a shallow clone has a record, and the ways in which a statement ends such a record. */
public final class Sources {
    private static final Logger LOG = Logger.get(Sources.class);
    private static final String PREFIX = "sources/source-";

    private Sources() {}

    /** Lets the clone's drop find the record even once its log has stopped naming the source. Never fails. */
    static void note(CloneIdentity clone, TableFolder source, Job job) {
        try {
            job.open(source.locateRoot(clone.uri()))
                    .notes()
                    .write(noteName(source), SideFiles.blank().put("location", source.uri()));
        } catch (TrinoException e) {
            LOG.warn("The clone at %s has no note of its source %s: %s", clone.uri(), source.uri(), e.getMessage());
        }
    }

    /** Whether the table is known to have a record in another. */
    public static boolean areNoted(TableFolder table) {
        return !table.noteNames(PREFIX).isEmpty();
    }

    static boolean isNoted(TableFolder clone, TableFolder source) {
        return clone.noteNames(PREFIX).contains(noteName(source));
    }

    private static String noteName(TableFolder source) {
        return PREFIX + UUID.nameUUIDFromBytes(source.uri().getBytes(UTF_8)) + ".json";
    }

    /** The other tables whose files a table's log names. One that this catalog cannot reach is left out. */
    static List<TableFolder> inLog(TableFolder table, Job job) {
        Owners owners = new Owners(table, job);
        for (String folder : ForeignFolders.UNKNOWN.update(table, job).folders()) {
            try {
                var _ = owners.of(folder + "any-file");
            } catch (TrinoException e) {
                job.check();
                LOG.warn("The %s cannot tell which table %s belongs to: %s", job.description(), folder, e.getMessage());
            }
        }
        return owners.all().stream().filter(owner -> !owner.isSame(table)).toList();
    }

    /**
     * Finds the records of a table that is about to be deleted. Never fails, since a record that stays loses nothing.
     *
     * @return ends them, for once the table's log is gone
     */
    public static Runnable prepareRelease(TableFolder table, Job job) {
        List<Runnable> removals = new ArrayList<>();
        Runnable search = () -> {
            for (TableFolder source : of(table, job)) {
                orWarn(
                        job,
                        () -> ClaimRecord.ofClone(source, table.location())
                                .forEach(record ->
                                        removals.add(() -> source.notes().deleteQuietly(record.name()))));
            }
        };
        orWarn(job, search);
        return () -> removals.forEach(Runnable::run);
    }

    private static List<TableFolder> of(TableFolder table, Job job) {
        // Where the table's disk is not mounted, deleting its folder proves nothing.
        if (!table.hasLog()) {
            return List.of();
        }
        SideFiles notes = table.notes();
        List<TableFolder> noted = table.noteNames(PREFIX).stream()
                .flatMap(name -> notes.readIfUsable(name, note -> SideFiles.text(note, "location")).stream())
                .map(uri -> job.open(table.locateRoot(uri)))
                .toList();
        return noted.isEmpty() ? inLog(table, job) : noted;
    }

    private static void orWarn(Job job, Runnable search) {
        try {
            search.run();
        } catch (TrinoException e) {
            job.check();
            LOG.warn("The %s may leave a record of a shallow clone: %s", job.description(), e.getMessage());
        }
    }

    /** Ends the records of a clone on the user's word. Returns false if there is none. */
    public static boolean forget(TableFolder source, TableLocation clone) {
        List<ClaimRecord> records = ClaimRecord.ofClone(source, clone);
        records.stream()
                .flatMap(record -> record.running(source).stream())
                .findFirst()
                .ifPresent(job -> {
                    throw job.conflict();
                });
        records.forEach(record -> source.notes().delete(record.name()));
        return !records.isEmpty();
    }
}
