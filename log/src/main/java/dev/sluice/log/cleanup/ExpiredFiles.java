package dev.sluice.log.cleanup;

import dev.sluice.log.checkpoint.read.CheckpointReader;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.ListedFile;
import dev.sluice.log.table.DeltaTable;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The files that a kept checkpoint makes needless. Only names that the protocol defines are ever chosen. */
final class ExpiredFiles {
    private static final String VERSION = "(0[0-8]\\d{18})";
    private static final String ID = "[\\p{XDigit}-]{36}";
    private static final Pattern LOG_FILE = Pattern.compile(VERSION
            + "\\.(?:json|crc|(?<compaction>\\d{20}\\.compacted\\.json)"
            + "|(?<checkpoint>checkpoint\\.(?:(?:\\d{10}\\.\\d{10}\\.)?parquet|" + ID + "\\.(?:json|parquet))))");

    private ExpiredFiles() {}

    /**
     * Oldest first, so that a cleanup that stops halfway leaves no gap.
     *
     * @param checkpointsLast a protected checkpoint must outlive the commits that it hides
     */
    static List<Location> inLog(DeltaTable table, long keptVersion, boolean checkpointsLast) throws IOException {
        Set<String> first = new TreeSet<>();
        Set<String> last = new TreeSet<>();
        for (ListedFile entry : table.storage()
                .list(table.storage().logDirectory(), LogFile.prefix(0), LogFile.prefix(keptVersion + 1))) {
            Matcher name = LOG_FILE.matcher(entry.name());
            if (!name.matches()) {
                continue;
            }
            long version = Long.parseLong(name.group(1));
            if (version < keptVersion || (version == keptVersion && name.group("compaction") != null)) {
                (checkpointsLast && name.group("checkpoint") != null ? last : first).add(entry.name());
            }
        }
        return Stream.concat(first.stream(), last.stream()).map(table::logFile).toList();
    }

    static List<Location> stagedCommits(DeltaTable table, long keptVersion) {
        return StagedCommits.list(table).stream()
                .filter(file -> file.version() <= keptVersion)
                .map(file -> table.logFile(file.name()))
                .toList();
    }

    /** Those that no checkpoint names, unless so young that theirs may still be on its way. */
    static List<Location> sidecars(DeltaTable table, Parallel parallel) throws IOException {
        long young = table.clock()
                .instant()
                .minus(Duration.ofDays(1))
                .truncatedTo(ChronoUnit.DAYS)
                .toEpochMilli();
        Set<String> unused = table.storage().list(table.logFile(CheckpointReader.SIDECAR_DIRECTORY)).stream()
                .filter(file -> file.modifiedMillis() < young && file.name().endsWith(".parquet"))
                .map(ListedFile::name)
                .collect(Collectors.toCollection(TreeSet::new));
        if (!unused.isEmpty()) {
            for (Checkpoint checkpoint : table.log().listAll().checkpoints()) {
                new CheckpointReader(table, checkpoint, parallel)
                        .readSidecarNames()
                        .forEach(unused::remove);
            }
        }
        return unused.stream()
                .map(name -> table.logFile(CheckpointReader.SIDECAR_DIRECTORY + name))
                .toList();
    }
}
