package dev.sluice.optimizeprocedure.handshake;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.transaction.CommitMayStandException;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.Job;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Keeps vacuums off files that a commit is about to name. The claim is written first; then no {@link Announcement}
 * may threaten the files, and they must exist; only then comes the commit.
 */
public final class Claim {
    private static final Logger LOG = Logger.get(Claim.class);

    private final Job job;
    private final Optional<ClaimRecord.Version> needs;
    private final String name = ClaimRecord.newName();
    private final List<Entry> entries = new ArrayList<>();

    private record Entry(TableFolder owner, Optional<CloneIdentity> cloneTable, Lease lease) {}

    /** What to do about a table in whose folder no claim can be written. */
    public enum Unwritable {
        REFUSE,
        LEAVE_UNPROTECTED
    }

    private Claim(Job job, Optional<ClaimRecord.Version> needs) {
        this.job = job;
        this.needs = needs;
    }

    /**
     * Runs a commit that names the files of a version, in its own table or in a shallow clone.
     *
     * @param clone the table that is to keep the files from being vacuumed for as long as it lives
     */
    public static <T> T ofVersion(
            Snapshot version, Optional<CloneIdentity> clone, Unwritable unwritable, Job job, Supplier<T> commit) {
        TableFolder table = TableFolder.of(version);
        Owners owners = new Owners(table, job);
        job.forEachPath(version, owners::of);
        Claim claim = new Claim(job, Optional.of(new ClaimRecord.Version(table.uri(), version.version())));
        return claim.around(
                () -> {
                    for (TableFolder owner : owners.all()) {
                        claim.write(owner, clone.filter(identity -> !owner.isAt(identity.uri())), unwritable);
                    }
                    checkWhole(version, table, owners, job);
                },
                commit);
    }

    /** Runs work that gives a name to a table, which is a shallow clone if its log names files of others. */
    public static void ofExisting(
            Snapshot latest, SchemaTableName name, Unwritable unwritable, Job job, Runnable naming) {
        TableFolder table = TableFolder.of(latest);
        CloneIdentity identity = CloneIdentity.of(name, latest);
        Claim claim = new Claim(job, Optional.of(new ClaimRecord.Version(table.uri(), latest.version())));
        claim.around(
                () -> {
                    for (TableFolder owner : Sources.inLog(table, job)) {
                        claim.write(owner, Optional.of(identity), unwritable);
                        refuseIfAnnounced(owner, -1);
                    }
                },
                () -> {
                    naming.run();
                    return table;
                });
    }

    /** Runs work during which no file of a table may be deleted. */
    public static <T> T ofAllFiles(TableFolder table, Job job, Supplier<T> commit) {
        Claim claim = new Claim(job, Optional.empty());
        return claim.around(
                () -> {
                    claim.write(table, Optional.empty(), Unwritable.REFUSE);
                    refuseIfAnnounced(table, -1);
                },
                commit);
    }

    private <T> T around(Runnable handshake, Supplier<T> commit) {
        T result;
        try {
            handshake.run();
            job.check();
            result = commit.get();
        } catch (RuntimeException e) {
            entries.forEach(entry -> entry.lease().end());
            // A commit whose outcome is unknown may yet land. Its claim then outlasts the lease by naming the clone.
            if (!CommitMayStandException.isIn(e)) {
                entries.forEach(entry -> entry.owner().notes().deleteQuietly(name));
            }
            throw e;
        }
        entries.forEach(this::settle);
        return result;
    }

    private void write(TableFolder owner, Optional<CloneIdentity> clone, Unwritable unwritable) {
        Lease lease = new Lease(
                owner,
                job,
                expires -> new ClaimRecord(
                                name,
                                owner.uri(),
                                clone,
                                Optional.of(new ClaimRecord.Pending(job.description(), expires, needs)))
                        .write(owner));
        try {
            lease.start();
            entries.add(new Entry(owner, clone, lease));
        } catch (TrinoException e) {
            if (Thread.currentThread().isInterrupted()) {
                // The write may have been cancelled only after it took effect.
                owner.notes().deleteQuietly(name);
                job.check();
            }
            if (unwritable == Unwritable.REFUSE) {
                throw new TrinoException(
                        SLUICE_FILESYSTEM_ERROR,
                        "%s. Without that record a vacuum there could delete files that this statement needs. %s"
                                .formatted(
                                        e.getRawMessage(),
                                        needs.isPresent()
                                                ? "For a read-only source make a deep clone, or accept the risk with the session property allow_unprotected_clones"
                                                : "Nothing was changed"),
                        e);
            }
            LOG.warn("The %s is not protected from vacuums of %s: %s", job.description(), owner.uri(), e.getMessage());
        }
    }

    private static void checkWhole(Snapshot version, TableFolder table, Owners owners, Job job) {
        refuseIfAnnounced(table, Announcement.ALL_VERSIONS - 1);
        Set<String> atRisk = Existence.retiredPaths(version, job.latest(version), job);
        // Another table's vacuum spares this table's live files only if it knows this table as its clone.
        List<TableFolder> unaware = owners.all().stream()
                .filter(owner -> !owner.isSame(table) && !knows(owner, table, version))
                .toList();
        if (!unaware.isEmpty()) {
            job.forEachPath(version, path -> {
                if (owners.of(path).filter(unaware::contains).isPresent()) {
                    atRisk.add(path);
                }
            });
        }
        atRisk.stream()
                .flatMap(path -> owners.of(path).stream())
                .distinct()
                // Another table's version numbers say nothing about these files.
                .forEach(owner -> refuseIfAnnounced(owner, owner.isSame(table) ? version.version() : -1));
        Existence.check(version, atRisk, job);
    }

    private static boolean knows(TableFolder owner, TableFolder table, Snapshot version) {
        return ClaimRecord.readAll(owner).stream()
                .flatMap(record -> record.cloneTable().stream())
                .anyMatch(clone -> table.isAt(clone.uri())
                        && clone.tableId().equals(version.header().metadata().id()));
    }

    private static void refuseIfAnnounced(TableFolder table, long neededVersion) {
        for (Announcement.Running running : Announcement.running(table)) {
            if (neededVersion < 0 || running.cutoffVersion() > neededVersion) {
                throw running.conflict();
            }
        }
    }

    /** The commit has landed, so nothing here may fail: a claim that stays pending protects the clone all the same. */
    private void settle(Entry entry) {
        entry.lease().end();
        TableFolder owner = entry.owner();
        try {
            if (entry.cloneTable().isEmpty()) {
                owner.notes().deleteQuietly(name);
                return;
            }
            CloneIdentity clone = entry.cloneTable().get();
            // The older records go, since a vacuum may just have proved them ended.
            List<ClaimRecord> older = ClaimRecord.ofClone(owner, owner.locationOf(clone.uri())).stream()
                    .filter(record ->
                            record.running(owner).isEmpty() && !record.name().equals(name))
                    .toList();
            new ClaimRecord(name, owner.uri(), entry.cloneTable(), Optional.empty()).write(owner);
            older.forEach(record -> owner.notes().deleteQuietly(record.name()));
            Sources.note(clone, owner, job);
        } catch (RuntimeException e) {
            LOG.warn(e, "The claim of the %s on %s stays pending", job.description(), owner.uri());
        }
    }
}
