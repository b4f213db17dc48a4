package dev.sluice.plugin.ddl;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.sluice.log.error.Failures;
import dev.sluice.log.snapshot.ManagedElsewhereException;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.dropped.DropMark;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.handshake.Announcement;
import dev.sluice.optimizeprocedure.handshake.Claimants;
import dev.sluice.optimizeprocedure.handshake.CloneHold;
import dev.sluice.optimizeprocedure.handshake.Sources;
import dev.sluice.optimizeprocedure.job.FolderListing;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.vacuum.NestedTables;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.metastore.TableNames;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The deletion of one managed table's files, which happens only if no other table needs them. */
final class Erasure {
    private static final Logger LOG = Logger.get(Erasure.class);

    private final ConnectorSession session;
    private final SluiceTransaction transaction;
    private final TableEntry table;
    private final String verb;
    private final TableFolder folder;
    private final Job job;

    /** The last step that may still refuse. After it, the files are nobody's. */
    interface Release {
        void run(boolean wholeFolder);
    }

    /** @param verb what the statement does to the table, "drop" or "purge" */
    Erasure(ConnectorSession session, SluiceTransaction transaction, TableEntry table, String verb, Jobs jobs) {
        this.session = session;
        this.transaction = transaction;
        this.table = table;
        this.verb = verb;
        this.folder = new TableFolder(TableErrors.naming(table.name(), () -> transaction.open(session, table)));
        this.job =
                jobs.start(session, transaction.statement(session).sweeps(), "%s of %s".formatted(verb, table.name()));
    }

    TableFolder folder() {
        return folder;
    }

    Job job() {
        return job;
    }

    /** @param search false if the catalog has just been searched for clones that have no record */
    void run(Predicate<CloneHold> goesToo, boolean search, Release release) {
        checkNotManagedElsewhere();
        TableErrors.run(table.name(), () -> {
            Optional<Announcement> announcement = announce();
            NestedTables nested;
            Runnable endRecords;
            try {
                nested = new NestedTables(folder, job);
                checkNotNeeded(goesToo, search && job.total(FolderListing.LISTED_FILES) > 0);
                endRecords = Sources.prepareRelease(folder, job);
                // Commits that wait in the queue must look at the log again.
                job.snapshots().invalidate(folder.table());
                release.run(!nested.exist());
            } catch (RuntimeException e) {
                announcement.ifPresent(Announcement::withdraw);
                throw e;
            }
            if (nested.exist()) {
                nested.deleteAround();
            } else if (!table.catalogDeletesFiles()) {
                // Not every metastore deletes files, or can reach them.
                deleteFolder(folder.storage());
            }
            endRecords.run();
            job.snapshots().invalidate(folder.table());
        });
    }

    /** Refuses a folder whose table is managed by another catalog, whatever this one's entry says. */
    void checkNotManagedElsewhere() {
        try {
            if (!folder.table().log().isManaged()) {
                var _ = job.snapshots().latest(folder.table());
            }
        } catch (ManagedElsewhereException e) {
            throw new TrinoException(
                    e::getErrorCode,
                    "Cannot %s the table %s: its files belong to another catalog (feature catalogManaged). To remove only its name, use system.unregister_table"
                            .formatted(verb, table.name()),
                    e);
        } catch (TrinoException _) {
            // A broken table can be deleted.
        }
    }

    /** A full disk must not keep a table from being deleted, and no clone can write its claim there either. */
    private Optional<Announcement> announce() {
        try {
            return Optional.of(Announcement.make(folder, Announcement.ALL_VERSIONS, job));
        } catch (TrinoException e) {
            LOG.warn("The %s is not announced: %s", job.description(), e.getMessage());
            return Optional.empty();
        }
    }

    /** Refuses if a clone that is not excused needs the files, and returns how many are excused. */
    @CanIgnoreReturnValue
    int checkNotNeeded(Predicate<CloneHold> excused, boolean search) {
        Claimants claimants = new Claimants(folder, job);
        List<CloneHold> clones =
                TableErrors.naming(table.name(), search ? claimants::clones : claimants::recordedClones);
        List<CloneHold> survivors = clones.stream().filter(excused.negate()).toList();
        if (survivors.isEmpty()) {
            return clones.size();
        }
        claimants.recordFound();
        for (CloneHold clone : survivors) {
            if (clone.failure().isPresent()) {
                throw TableErrors.named(table.name(), clone.refusal());
            }
        }
        throw new TrinoException(
                NOT_SUPPORTED,
                "Cannot %s the table %s: shallow clones need its files: %s"
                        .formatted(
                                verb,
                                table.name(),
                                survivors.stream().map(this::describe).sorted().collect(Collectors.joining(", "))));
    }

    /** How many clones have left a record and are known to need the files. */
    long recordedClones() {
        return new Claimants(folder, job)
                .recordedClones().stream()
                        .filter(clone -> clone.failure().isEmpty())
                        .count();
    }

    boolean isDropped(CloneHold clone) {
        return clone.failure().isEmpty() && new DropMark(job.open(folder.locateRoot(clone.uri()))).exists();
    }

    private String describe(CloneHold clone) {
        return TableNames.visibleAt(session, transaction, clone.uri(), clone.name())
                .map(SchemaTableName::toString)
                .orElseGet(() -> isDropped(clone)
                        ? "%s (it was dropped, and counts until system.purge_dropped_tables deletes it)"
                                .formatted(clone.name())
                        : "%s (it has no name in this catalog, and counts until system.forget_clone is given its location, %s)"
                                .formatted(clone.name(), clone.uri()));
    }

    static void deleteFolder(TableStorage storage) {
        Failures.attempt("delete", storage.root(), () -> storage.fileSystem().deleteDirectory(storage.root()));
    }
}
