package dev.sluice.log.snapshot;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import dev.sluice.log.replay.LastCheckpoint;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.table.DeltaTable;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.util.Optional;

/** Notices that the newest commits are lost, by the files that were written after them. */
final class LogEnd {
    private LogEnd() {}

    /** Costs a request only where such a file exists. The listing reaches the log's end. */
    static void check(DeltaTable table, LogListing listing, Optional<LastCheckpoint> hint, String tableId) {
        if (table.log().isManaged()) {
            // Its catalog says where it ends, whatever the folder holds.
            return;
        }
        long latest = listing.latestVersion().orElseThrow();
        Optional.ofNullable(listing.checksums().higher(latest))
                .flatMap(version -> VersionChecksum.read(table, version))
                .filter(checksum -> checksum.isOfTable(tableId))
                .ifPresent(checksum ->
                        checkGrown(table, latest, checksum.version(), LogFile.checksumName(checksum.version())));
        hint.filter(last -> last.version() > latest && last.actions().isPresent() && last.mayBeOfTable(tableId))
                // An earlier table's hint is older than this table's commits.
                .filter(last -> last.seal().isPresent()
                        || isHintAsNewAs(table, listing.fileOf(latest).orElseThrow()))
                .ifPresent(last -> checkGrown(table, latest, last.version(), LastCheckpoint.NAME));
    }

    private static boolean isHintAsNewAs(DeltaTable table, LogFile file) {

        try {
            // Some stores give a single file's time in whole seconds, and a listing's in milliseconds.
            long millis = StorageException.request(table.log().open(LastCheckpoint.NAME)::lastModified)
                    .toEpochMilli();
            return millis >= file.modifiedMillis() - (millis % 1000 == 0 ? file.modifiedMillis() % 1000 : 0);
        } catch (IOException e) {
            throw Failures.readFailure("log file", table.logFile(LastCheckpoint.NAME), SLUICE_INVALID_LOG, e);
        }
    }

    /** A folder that is being written can show a checksum without its commit, so it is listed again. */
    private static void checkGrown(DeltaTable table, long latest, long shown, String witness) {
        if (table.log().list(latest + 1, LogListing.LATEST).latestVersion().isEmpty()) {
            throw new TrinoException(
                    SLUICE_INVALID_LOG,
                    "The commit %s is lost: %s shows that the table had reached version %s. Restore the lost commits from a backup. To go on from version %s without them, delete that file and all later checksums, and call system.flush_metadata_cache"
                            .formatted(
                                    table.logFile(LogFile.commitName(latest + 1)),
                                    table.logFile(witness),
                                    shown,
                                    latest));
        }
    }
}
