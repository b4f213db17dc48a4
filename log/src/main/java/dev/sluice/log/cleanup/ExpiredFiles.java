package dev.sluice.log.cleanup;

import dev.sluice.log.checkpoint.read.SidecarNames;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.LogStore;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files that a kept checkpoint makes needless. Only names that the protocol defines are ever chosen. */
final class ExpiredFiles {
    private static final String VERSION = "(0[0-8]\\d{18})";
    private static final String ID = "[\\p{XDigit}-]{36}";
    private static final Pattern LOG_FILE = Pattern.compile(VERSION
            + "\\.(?:json|crc|(?<compaction>\\d{20}\\.compacted\\.json)"
            + "|(?<checkpoint>checkpoint\\.(?:(?:\\d{10}\\.\\d{10}\\.)?parquet|" + ID + "\\.(?:json|parquet))))");
    private static final Pattern STAGED_COMMIT = Pattern.compile(VERSION + "\\." + ID + "\\.json");
    private static final String SIDECARS = "_sidecars";
    private static final String STAGED_COMMITS = "_staged_commits";

    private ExpiredFiles() {}

    /**
     * Oldest first, so that a cleanup that stops halfway leaves no gap.
     *
     * @param checkpointsLast a protected checkpoint must outlive the commits that it hides
     */
    static List<Location> inLog(DeltaTable table, long keptVersion, boolean checkpointsLast) throws IOException {
        Set<String> first = new TreeSet<>();
        Set<String> last = new TreeSet<>();
        for (LogStore.Entry entry :
                table.storage().logStore().list("0".repeat(20), LogFile.commitName(keptVersion + 1))) {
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

    static List<Location> stagedCommits(DeltaTable table, long keptVersion) throws IOException {
        return names(table, STAGED_COMMITS, _ -> true).stream()
                .filter(name -> {
                    Matcher staged = STAGED_COMMIT.matcher(name);
                    return staged.matches() && Long.parseLong(staged.group(1)) <= keptVersion;
                })
                .map(name -> table.logFile(STAGED_COMMITS + "/" + name))
                .toList();
    }

    /** Those that no checkpoint names, unless so young that theirs may still be on its way. */
    static List<Location> sidecars(DeltaTable table, Instant now, Parallel parallel) throws IOException {
        Instant young = now.minus(Duration.ofDays(1)).truncatedTo(ChronoUnit.DAYS);
        Set<String> unused = names(
                table,
                SIDECARS,
                file -> file.lastModified().isBefore(young)
                        && file.location().fileName().endsWith(".parquet"));
        if (!unused.isEmpty()) {
            for (Checkpoint checkpoint : table.log().listAll().checkpoints()) {
                unused.removeAll(SidecarNames.of(table, checkpoint, parallel));
            }
        }
        return unused.stream().map(name -> table.logFile(SIDECARS + "/" + name)).toList();
    }

    /** Only names, since a local listing spells its locations in its own way. */
    private static Set<String> names(DeltaTable table, String folder, Predicate<FileEntry> filter) throws IOException {
        Set<String> names = new TreeSet<>();
        FileIterator files = table.storage().fileSystem().listFiles(table.logFile(folder));
        while (files.hasNext()) {
            FileEntry file = files.next();
            String name = file.location().fileName();
            if (file.location().path().endsWith(TableStorage.LOG_DIRECTORY + "/" + folder + "/" + name)
                    && filter.test(file)) {
                names.add(name);
            }
        }
        return names;
    }
}
