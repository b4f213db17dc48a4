package dev.sluice.optimizeprocedure.retention;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.log.json.LogJson;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.TableStorage;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.util.Optional;

/**
 * How far a table has been vacuumed.
 *
 * @param cutoffMillis the versions that had been replaced by this time are given up
 * @param cutoffVersion the last commit whose removed files were considered
 * @param resumeVersion where a lite vacuum starts, which is earlier if files had to be left
 */
public record LastVacuum(long endedMillis, long cutoffMillis, long cutoffVersion, long resumeVersion) {
    private static final String NAME = "vacuum/last.json";
    /** Where other engines' lite vacuums keep their progress. */
    private static final String SHARED_NAME = "_last_vacuum_info";

    private static final String SHARED_FIELD = "latestCommitVersionOutsideOfRetentionWindow";
    private static final int MAX_SHARED_BYTES = 1 << 16;

    public static Optional<LastVacuum> read(Snapshot latest) {
        return SideFiles.own(latest.storage())
                .readIfUsable(
                        NAME,
                        note -> Optional.of(new LastVacuum(
                                        SideFiles.number(note, "ended"),
                                        SideFiles.number(note, "cutoffTime"),
                                        SideFiles.number(note, "cutoffVersion"),
                                        SideFiles.number(note, "resumeVersion")))
                                .filter(_ -> SideFiles.text(note, "tableId")
                                        .equals(latest.header().metadata().id())))
                .flatMap(own -> own);
    }

    /** The last commit that any engine's vacuum has covered, or -1. */
    public static long coveredVersion(Snapshot latest) {
        long version = recordedVersion(latest.storage());
        return version <= latest.version() ? version : -1;
    }

    /** Adds which versions remain, if the failure is a missing file of a version that a vacuum has given up. */
    public static TrinoException explain(TableStorage table, long version, TrinoException failure) {
        long oldest = failure.getErrorCode().equals(SLUICE_MISSING_FILE.toErrorCode()) ? recordedVersion(table) : -1;
        return oldest <= version
                ? failure
                : new TrinoException(
                        SLUICE_MISSING_FILE,
                        "%s. Vacuum has kept the versions from %s to the latest"
                                .formatted(failure.getRawMessage(), oldest),
                        failure);
    }

    private static long recordedVersion(TableStorage table) {
        try {
            byte[] content = SideFiles.shared(table)
                    .readBytes(SHARED_NAME, MAX_SHARED_BYTES)
                    .orElse(new byte[0]);
            return Math.max(LogJson.MAPPER.readTree(content).path(SHARED_FIELD).asLong(-1), -1);
        } catch (IOException | TrinoException _) {
            return -1;
        }
    }

    /** Whether files past the retention had to stay, as for a clone. */
    public boolean leftSome() {
        return resumeVersion <= cutoffVersion;
    }

    public void write(Snapshot latest) {
        SideFiles.own(latest.storage())
                .write(
                        NAME,
                        SideFiles.blank()
                                .put("tableId", latest.header().metadata().id())
                                .put("ended", endedMillis)
                                .put("cutoffTime", cutoffMillis)
                                .put("cutoffVersion", cutoffVersion)
                                .put("resumeVersion", resumeVersion));
        if (cutoffVersion > coveredVersion(latest)) {
            SideFiles.shared(latest.storage())
                    .replace(
                            SHARED_NAME, (LogJson.newObject().put(SHARED_FIELD, cutoffVersion) + "\n").getBytes(UTF_8));
        }
    }
}
