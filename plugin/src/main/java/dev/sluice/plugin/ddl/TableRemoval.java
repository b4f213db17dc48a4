package dev.sluice.plugin.ddl;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.inject.Inject;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.error.Failures;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.handshake.Announcement;
import dev.sluice.optimizeprocedure.handshake.Claimants;
import dev.sluice.optimizeprocedure.handshake.CloneHold;
import dev.sluice.optimizeprocedure.handshake.Sources;
import dev.sluice.optimizeprocedure.job.FolderListing;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.vacuum.NestedTables;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.job.CloneSearch;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.metastore.TableNames;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** {@code DROP TABLE}. Only a managed table's files go with it, and only if no other table needs them. */
public record TableRemoval(Snapshots snapshots, BackgroundWork background, Jobs jobs, CloneSearch catalog) {
    private static final Logger LOG = Logger.get(TableRemoval.class);

    @Inject
    public TableRemoval {}

    public void drop(ConnectorSession session, SluiceTransaction transaction, TableEntry table) {
        if (table.managed()) {
            checkNoOtherName(session, transaction, table, Set.of());
        }
        drop(session, transaction, table, List.of(), true);
    }

    /** Drops all of some tables, or none if a clone that is not among them needs one's files. */
    void dropAll(ConnectorSession session, SluiceTransaction transaction, List<TableEntry> entries) {
        List<TableEntry> managed = entries.stream().filter(TableEntry::managed).toList();
        List<TableFolder> doomed = managed.stream()
                .map(table -> folder(session, transaction, table))
                .toList();
        Map<TableEntry, Integer> cloneCounts = new HashMap<>();
        Set<SchemaTableName> dropped = entries.stream().map(TableEntry::name).collect(Collectors.toSet());
        for (TableEntry table : managed) {
            checkNoOtherName(session, transaction, table, dropped);
            cloneCounts.put(table, checkNotNeeded(session, transaction, table, doomed, true, job(session, table)));
        }
        // Clones before their sources, so that a drop that stops halfway leaves no broken table.
        entries.stream()
                .sorted(Comparator.comparing(table -> cloneCounts.getOrDefault(table, 0)))
                .forEach(table -> drop(session, transaction, table, doomed, false));
    }

    /** @param search false if the catalog has just been searched for clones that have no record */
    private void drop(
            ConnectorSession session,
            SluiceTransaction transaction,
            TableEntry table,
            List<TableFolder> doomed,
            boolean search) {
        if (!table.managed()) {
            unregister(session, transaction, table);
            return;
        }
        TableErrors.run(table.name(), () -> {
            TableFolder folder = folder(session, transaction, table);
            background.awaitIdle(folder.storage());
            Job job = job(session, table);
            Optional<Announcement> announcement = announce(folder, job);
            NestedTables nested;
            Runnable release;
            try {
                nested = new NestedTables(folder, job);
                boolean hasFiles = job.total(FolderListing.LISTED_FILES) > 0;
                checkNotNeeded(session, transaction, table, doomed, search && hasFiles, job);
                release = Sources.prepareRelease(folder, job);
                // Commits that wait in the queue must look at the log again.
                snapshots.invalidate(folder.table());
                transaction.metastore().dropTable(table.name(), !nested.exist());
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
            release.run();
            snapshots.invalidate(folder.table());
        });
    }

    private Job job(ConnectorSession session, TableEntry table) {
        return jobs.start(session, "drop of " + table.name());
    }

    private static TableFolder folder(ConnectorSession session, SluiceTransaction transaction, TableEntry table) {
        return new TableFolder(TableErrors.naming(table.name(), () -> transaction.open(session, table)));
    }

    /** A full disk must not keep a table from being dropped, and no clone can write its claim there either. */
    private static Optional<Announcement> announce(TableFolder folder, Job job) {
        try {
            return Optional.of(Announcement.make(folder, Announcement.ALL_VERSIONS, job));
        } catch (TrinoException e) {
            LOG.warn("The %s is not announced: %s", job.description(), e.getMessage());
            return Optional.empty();
        }
    }

    private void checkNoOtherName(
            ConnectorSession session, SluiceTransaction transaction, TableEntry table, Set<SchemaTableName> dropped) {
        for (SchemaTableName other : catalog.otherNames(
                session, table, folder(session, transaction, table).location())) {
            if (!dropped.contains(other)) {
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "Cannot drop the table %s: %s is another name for its files. Use system.unregister_table to remove either name and keep the files"
                                .formatted(table.name(), other));
            }
        }
    }

    /** Returns how many of the doomed tables are its clones. */
    private static int checkNotNeeded(
            ConnectorSession session,
            SluiceTransaction transaction,
            TableEntry table,
            List<TableFolder> doomed,
            boolean search,
            Job job) {
        Claimants claimants = new Claimants(folder(session, transaction, table), job);
        List<CloneHold> clones =
                TableErrors.naming(table.name(), search ? claimants::clones : claimants::recordedClones);
        List<CloneHold> survivors = clones.stream()
                .filter(clone -> doomed.stream().noneMatch(folder -> folder.isAt(clone.uri())))
                .toList();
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
                "Cannot drop the table %s: shallow clones need its files: %s"
                        .formatted(
                                table.name(),
                                survivors.stream()
                                        .map(clone -> describe(session, transaction, clone))
                                        .sorted()
                                        .collect(Collectors.joining(", "))));
    }

    private static String describe(ConnectorSession session, SluiceTransaction transaction, CloneHold clone) {
        return TableNames.at(session, transaction, clone.uri(), clone.name())
                .map(SchemaTableName::toString)
                .orElse(
                        "%s (it has no name in this catalog, and counts until system.forget_clone is given its location, %s)"
                                .formatted(clone.name(), clone.uri()));
    }

    public void unregister(ConnectorSession session, SluiceTransaction transaction, TableEntry table) {
        transaction.metastore().dropTable(table.name(), false);
        try {
            DeltaTable opened = transaction.open(session, table);
            // The user may be about to delete the folder.
            background.awaitIdle(opened.storage());
            snapshots.invalidate(opened);
        } catch (TrinoException _) {
            // A location that is not valid has no snapshot, and its name must still be removable.
        }
    }

    /** Deletes a table that never got a name. Never fails. */
    public void discard(TableFolder folder, Job job) {
        TableStorage storage = folder.storage();
        try {
            background.awaitIdle(storage);
            Runnable release = Sources.prepareRelease(folder, job);
            deleteFolder(storage);
            release.run();
            snapshots.invalidate(folder.table());
        } catch (TrinoException e) {
            LOG.warn(e, "The table at %s got no name and could not be removed", storage.root());
        }
    }

    static void deleteFolder(TableStorage storage) {
        try {
            storage.fileSystem().deleteDirectory(storage.root());
        } catch (IOException e) {
            throw Failures.storeFailure("delete", storage.root(), e);
        }
    }
}
