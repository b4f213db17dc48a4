package dev.sluice.optimizeprocedure.handshake;

import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.origin.Origin;
import dev.sluice.optimizeprocedure.retention.LastVacuum;
import dev.sluice.optimizeprocedure.retention.RetainedVersions;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Reads from a shallow clone's log which files of its source it needs. */
record CloneReader(TableFolder source, long cutoffMillis, Job job) {
    /**
     * Passes on, from several threads, the absolute paths that may be the source's. Empty only with proof that none is.
     *
     * @param record is absent for a clone that was found in the catalog
     * @return the clone's table id
     * @throws TrinoException if there is no telling, as when the clone's folder is empty or missing
     */
    Optional<String> read(String uri, Optional<ClaimRecord> record, Consumer<String> consumer) {
        TableFolder clone = job.open(source.locateRoot(uri));
        if (!clone.hasLog()) {
            if (record.filter(claim -> hasNotCommitted(claim, clone)).isPresent()) {
                return Optional.empty();
            }
            throw new TrinoException(
                    SluiceErrorCode.SLUICE_INVALID_TABLE,
                    "Its folder holds no Delta log, so it was deleted or moved, or its disk is not mounted");
        }
        Snapshot latest = job.snapshots().latest(clone.table());
        Duration retention = latest.header().configuration().deletedFileRetention();
        long since = Math.max(
                Math.min(cutoffMillis, clone.now() - retention.toMillis()),
                // The clone's own vacuum has given up the versions before its cut-off.
                LastVacuum.read(latest).map(LastVacuum::cutoffMillis).orElse(Long.MIN_VALUE));
        TableLocation asRecorded =
                source.locationOf(record.map(ClaimRecord::folder).orElse(source.uri()));
        Map<String, Boolean> folders = new ConcurrentHashMap<>();
        RetainedVersions.since(latest, since, job).forEachPath(latest, path -> {
            String absolute = clone.absolute(path);
            boolean inSource = folders.computeIfAbsent(ForeignFolders.parent(absolute), parent -> {
                TableLocation folder = source.location().resolve(parent);
                return mayHold(source.location(), folder) || mayHold(asRecorded, folder);
            });
            if (inSource || clone.relative(path).isEmpty()) {
                consumer.accept(absolute);
            }
        });
        String tableId = latest.header().metadata().id();
        if (folders.containsValue(true)) {
            return Optional.of(tableId);
        }
        if (record.flatMap(ClaimRecord::cloneTable)
                .filter(recorded -> !isInSight(recorded, clone, tableId))
                .isPresent()) {
            throw new TrinoException(
                    SluiceErrorCode.SLUICE_INVALID_TABLE,
                    "Its folder holds another table, so it was deleted or moved, or its disk is not mounted");
        }
        return Optional.empty();
    }

    /** A writer may start a new table on an empty mount point. One that only changed the clone's id has left its notes. */
    private boolean isInSight(CloneIdentity recorded, TableFolder folder, String tableId) {
        return recorded.tableId().equals(tableId)
                || Sources.isNoted(folder, source)
                || Origin.read(folder)
                        .filter(origin -> origin.tableId().equals(recorded.tableId()))
                        .isPresent();
    }

    private static boolean mayHold(TableLocation table, TableLocation folder) {
        return table.mayOverlap(folder)
                && folder.segments().size() >= table.segments().size();
    }

    /** The note that a new clone writes before its claim shows that its folder is the one in sight. */
    private static boolean hasNotCommitted(ClaimRecord claim, TableFolder clone) {
        return claim.running(clone).isPresent()
                || (claim.pending().isPresent()
                        && Origin.read(clone)
                                .filter(origin -> !origin.finished()
                                        && origin.tableId()
                                                .equals(claim.cloneTable()
                                                        .orElseThrow()
                                                        .tableId()))
                                .isPresent());
    }
}
