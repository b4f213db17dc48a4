package dev.sluice.log.segment;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.sluice.log.storage.ListedFile;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The log's files in a range of versions, sorted by kind. Whole names are matched, and all others skipped. */
public final class LogListing {
    public static final long LATEST = Long.MAX_VALUE;

    private static final String VERSION = "(0[0-8]\\d{18})";
    private static final Pattern COMMIT = Pattern.compile(VERSION + "\\.json");
    private static final Pattern STAGED_COMMIT =
            Pattern.compile(LogFile.STAGED_COMMITS + VERSION + "\\.[\\p{XDigit}-]{36}\\.json");
    private static final Pattern CHECKSUM = Pattern.compile(VERSION + "\\.crc");
    private static final Pattern COMPACTION = Pattern.compile(VERSION + "\\." + VERSION + "\\.compacted\\.json");
    private static final Pattern SINGLE_CHECKPOINT =
            Pattern.compile(VERSION + "\\.checkpoint\\.(?:parquet|[\\p{XDigit}-]{36}\\.(?:json|parquet))");
    private static final Pattern CHECKPOINT_PART =
            Pattern.compile(VERSION + "\\.checkpoint\\.(\\d{10})\\.(\\d{10})\\.parquet");

    private final NavigableMap<Long, LogFile> commits = new TreeMap<>();
    private final NavigableSet<Long> checksums = new TreeSet<>();
    private final ListMultimap<Long, LogFile> compactionsByStart = ArrayListMultimap.create();
    private final List<Checkpoint> checkpoints = new ArrayList<>();

    /** @param entries by their paths below the log's folder. A staged commit among them is one that its catalog has accepted */
    public LogListing(List<ListedFile> entries, long toVersion) {
        Map<PartSet, NavigableMap<Long, LogFile>> parts = new HashMap<>();
        for (ListedFile entry : entries) {
            Matcher name = COMMIT.matcher(entry.name());
            if (name.matches()) {
                commits.putIfAbsent(number(name, 1), file(entry, number(name, 1)));
            } else if (name.usePattern(STAGED_COMMIT).matches()) {
                commits.put(number(name, 1), file(entry, number(name, 1)));
            } else if (name.usePattern(CHECKSUM).matches()) {
                checksums.add(number(name, 1));
            } else if (name.usePattern(SINGLE_CHECKPOINT).matches()) {
                checkpoints.add(new Checkpoint(number(name, 1), List.of(file(entry, number(name, 1)))));
            } else if (name.usePattern(CHECKPOINT_PART).matches()) {
                parts.computeIfAbsent(new PartSet(number(name, 1), number(name, 3)), _ -> new TreeMap<>())
                        .put(number(name, 2), file(entry, number(name, 1)));
            } else if (name.usePattern(COMPACTION).matches()
                    && number(name, 1) <= number(name, 2)
                    && number(name, 2) <= toVersion) {
                compactionsByStart.put(number(name, 1), file(entry, number(name, 2)));
            }
        }
        parts.forEach((set, found) -> {
            if (found.size() == set.count() && found.firstKey() == 1 && found.lastKey() == set.count()) {
                checkpoints.add(new Checkpoint(set.version(), List.copyOf(found.values())));
            }
        });
        checkpoints.sort(
                Comparator.comparingLong(Checkpoint::version).reversed().thenComparing(Checkpoint::name));
    }

    private LogListing(LogListing published, LogListing staged, LongPredicate hasAcceptedCommit) {
        commits.putAll(published.commits);
        commits.putAll(staged.commits);
        checksums.addAll(published.checksums);
        published.checkpoints.stream()
                .filter(checkpoint -> !staged.commits.containsKey(checkpoint.version())
                        || hasAcceptedCommit.test(checkpoint.version()))
                .forEach(checkpoints::add);
    }

    /**
     * With the commits that a catalog has accepted, in place of any published files of their versions. What a writer has made
     * of its own commit, after it went around the catalog, is of another history. Nothing shows that of a compaction, so all
     * are left out.
     *
     * @param hasAcceptedCommit whether the folder has the accepted commit of a version. Asked only if that has a checkpoint
     */
    public LogListing withStaged(List<ListedFile> accepted, LongPredicate hasAcceptedCommit) {
        LogListing staged = new LogListing(accepted, LATEST);
        if (staged.commits.size() != accepted.size()) {
            throw new TrinoException(
                    SLUICE_INVALID_LOG,
                    "The catalog names commits that are not staged as the protocol says: "
                            + Lists.transform(accepted, ListedFile::name));
        }
        return new LogListing(this, staged, hasAcceptedCommit);
    }

    private static long number(Matcher name, int group) {
        return Long.parseLong(name.group(group));
    }

    private static LogFile file(ListedFile entry, long version) {
        return new LogFile(entry.name(), version, entry.size(), entry.modifiedMillis(), Optional.empty());
    }

    public NavigableMap<Long, LogFile> commits() {
        return Collections.unmodifiableNavigableMap(commits);
    }

    /** The versions that have a checksum, which is no proof that the log has them. */
    public NavigableSet<Long> checksums() {
        return Collections.unmodifiableNavigableSet(checksums);
    }

    /** The complete ones, newest first. */
    public List<Checkpoint> checkpoints() {
        return Collections.unmodifiableList(checkpoints);
    }

    public OptionalLong latestVersion() {
        return files().mapToLong(LogFile::version).max();
    }

    /** The first version that a listing of the whole log can give, unless no commit 0 and no checkpoint starts one. */
    public OptionalLong earliestVersion() {
        return commits.containsKey(0L)
                ? OptionalLong.of(0)
                : checkpoints.stream().mapToLong(Checkpoint::version).min();
    }

    /** The file that proves a version: its commit if that is still there. */
    public Optional<LogFile> fileOf(long version) {
        return Optional.ofNullable(commits.get(version))
                .or(() -> files().filter(file -> file.version() == version).findFirst());
    }

    /** The size of each file that gives a version. */
    Map<String, Long> sizes() {
        return files().collect(toImmutableMap(LogFile::name, LogFile::size, (first, _) -> first));
    }

    private Stream<LogFile> files() {
        return Streams.concat(
                commits.values().stream(),
                checkpoints.stream().map(checkpoint -> checkpoint.parts().getFirst()),
                compactionsByStart.values().stream());
    }

    /** The newest usable checkpoint at or below a version with what follows it, unless that has a gap. */
    public Optional<LogSegment> segment(long version, Set<String> unusable) {
        Optional<Checkpoint> start = checkpointFor(version, unusable);
        return deltas(firstAfter(start), version, unusable).map(deltas -> new LogSegment(version, start, deltas));
    }

    /** The fewest files that cover a range of versions, unless it has a gap. */
    public Optional<List<LogFile>> deltas(long fromVersion, long toVersion, Set<String> unusable) {
        List<LogFile> deltas = walk(fromVersion, toVersion, unusable);
        return nextVersion(deltas, fromVersion) > toVersion ? Optional.of(deltas) : Optional.empty();
    }

    /** The first version that is missing from a version's segment. */
    public long firstGap(long version) {
        long from = firstAfter(checkpointFor(version, Set.of()));
        return nextVersion(walk(from, version, Set.of()), from);
    }

    private Optional<Checkpoint> checkpointFor(long version, Set<String> unusable) {
        return checkpoints.stream()
                .filter(checkpoint -> checkpoint.version() <= version && !unusable.contains(checkpoint.name()))
                .findFirst();
    }

    private List<LogFile> walk(long fromVersion, long toVersion, Set<String> unusable) {
        List<LogFile> deltas = new ArrayList<>();
        for (long next = fromVersion; next <= toVersion; next = deltas.getLast().version() + 1) {
            Optional<LogFile> longest = Stream.concat(
                            Stream.ofNullable(commits.get(next)), compactionsByStart.get(next).stream())
                    .filter(file -> file.version() <= toVersion && !unusable.contains(file.name()))
                    .max(Comparator.comparingLong(LogFile::version));
            if (longest.isEmpty()) {
                break;
            }
            deltas.add(longest.get());
        }
        return deltas;
    }

    private static long firstAfter(Optional<Checkpoint> checkpoint) {
        return checkpoint.map(start -> start.version() + 1).orElse(0L);
    }

    private static long nextVersion(List<LogFile> deltas, long fromVersion) {
        return deltas.isEmpty() ? fromVersion : deltas.getLast().version() + 1;
    }

    private record PartSet(long version, long count) {}
}
