package dev.sluice.log.changes;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_VERSION_NOT_FOUND;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.FileKeys;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.snapshot.FileTotals;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.VersionChecksum;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.log.table.DeltaTable;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/**
 * Finds the live entries that commits ended, where their actions cannot be taken at their word: an add may name a file
 * that is live already, a remove one that is not, and a line may be lost. Sluice's own commits, and those that add up to
 * their checksums, can. The others are followed from the version before them.
 */
final class EndedFiles {
    private static final ImmutableSet<ActionKind> KINDS = Sets.immutableEnumSet(ActionKind.ADD, ActionKind.REMOVE);

    private final DeltaTable table;
    private final Map<Long, VersionChecksum.Counts> checksums = new ConcurrentHashMap<>();
    /** Only files that are named again later, each as the remove that would end it. */
    private final Map<String, RemoveFile> live = new ConcurrentHashMap<>();

    private final Set<String> namedAgain = new HashSet<>();

    private EndedFiles(DeltaTable table) {
        this.table = table;
    }

    /** For each version that had to be followed, the entries that it removed or replaced, by their paths' keys. */
    static Map<Long, Map<String, RemoveFile>> find(
            Snapshot end, List<CommitSummary> commits, Snapshots snapshots, Parallel parallel) {
        EndedFiles finder = new EndedFiles(end.table());
        finder.readChecksums(commits, end.header().metadata().id(), parallel);
        List<CommitSummary> doubtful =
                commits.stream().filter(finder::isDoubtful).toList();
        if (doubtful.isEmpty()) {
            return Map.of();
        }
        List<CommitSummary> followed =
                commits.subList(commits.indexOf(doubtful.getFirst()), commits.indexOf(doubtful.getLast()) + 1);
        if (followed.getFirst().version() == 0) {
            return finder.follow(Optional.empty(), followed);
        }
        // The oldest version that a cleaned log can give may lie inside the range.
        for (int first = 0; first < followed.size(); first++) {
            Optional<Snapshot> before =
                    ifInLog(snapshots, end.table(), followed.get(first).version() - 1);
            if (before.isPresent()) {
                return finder.follow(before, followed.subList(first, followed.size()));
            }
        }
        return Map.of();
    }

    private static Optional<Snapshot> ifInLog(Snapshots snapshots, DeltaTable table, long version) {
        try {
            return Optional.of(snapshots.at(table, version));
        } catch (TrinoException e) {
            if (e.getErrorCode().equals(SLUICE_VERSION_NOT_FOUND.toErrorCode())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private void readChecksums(List<CommitSummary> commits, String tableId, Parallel parallel) {
        List<Long> versions = commits.stream()
                .filter(commit -> !commit.sealed())
                .flatMapToLong(commit -> LongStream.of(commit.version() - 1, commit.version()))
                .filter(version -> version >= 0)
                .distinct()
                .boxed()
                .toList();
        parallel.forEach(
                versions,
                version -> VersionChecksum.read(table, version)
                        .filter(checksum -> checksum.isOfTable(tableId))
                        .ifPresent(checksum -> checksums.put(version, checksum.counts())));
        checksums.put(
                -1L, new VersionChecksum.Counts(-1, 0, 0, OptionalLong.of(0), OptionalLong.of(0), Optional.empty()));
    }

    private boolean isDoubtful(CommitSummary commit) {
        if (commit.sealed()) {
            return false;
        }
        VersionChecksum.Counts after = checksums.get(commit.version());
        if (after == null) {
            return commit.source() == CommitSummary.Source.ADDS
                    || commit.source() == CommitSummary.Source.ADDS_AND_REMOVES;
        }
        VersionChecksum.Counts before = checksums.get(commit.version() - 1);
        return before == null
                || after.files() != before.files() + commit.growth().files()
                || after.bytes() != before.bytes() + commit.growth().bytes();
    }

    private Map<Long, Map<String, RemoveFile>> follow(Optional<Snapshot> before, List<CommitSummary> commits) {
        FileKeys named = new FileKeys();
        for (CommitSummary commit : commits) {
            read(commit, action -> {
                String path = action instanceof AddFile add ? add.path() : ((RemoveFile) action).path();
                if (!named.add(path, Optional.empty())) {
                    namedAgain.add(LogPaths.key(path));
                }
            });
        }
        AtomicReference<FileTotals> totals = new AtomicReference<>(FileTotals.EMPTY);
        before.ifPresent(snapshot -> snapshot.scanAll(chunk -> {
            FileChunk files = chunk.files();
            totals.accumulateAndGet(FileTotals.of(files, chunk.live()), FileTotals::plus);
            chunk.live().stream()
                    .filter(position -> files.isAmong(named, position))
                    .forEach(position -> live.put(
                            LogPaths.key(files.path(position)),
                            entry(
                                    files.path(position),
                                    files.partitionValues(position),
                                    files.size(position),
                                    files.deletionVector(position))));
        }));
        Map<Long, Map<String, RemoveFile>> ended = new HashMap<>();
        for (CommitSummary commit : commits) {
            ended.put(commit.version(), apply(commit, totals));
            Optional.ofNullable(checksums.get(commit.version()))
                    .ifPresent(counts -> counts.check(
                            table,
                            new LogSegment(commit.version(), Optional.empty(), List.of(commit.file())),
                            totals.get()));
        }
        return ended;
    }

    /** As in a replay: a path's first add counts and ends any entry of it, and a remove ends only that of its vector. */
    private Map<String, RemoveFile> apply(CommitSummary commit, AtomicReference<FileTotals> totals) {
        Map<String, RemoveFile> ended = new HashMap<>();
        Map<String, RemoveFile> begun = new HashMap<>();
        List<RemoveFile> removes = new ArrayList<>();
        read(commit, action -> {
            if (action instanceof RemoveFile remove) {
                removes.add(remove);
            } else if (action instanceof AddFile add && !begun.containsKey(LogPaths.key(add.path()))) {
                String key = LogPaths.key(add.path());
                totals.set(totals.get().after(add));
                Optional.ofNullable(live.remove(key)).ifPresent(replaced -> ended.put(key, replaced));
                if (namedAgain.contains(key)) {
                    begun.put(key, entry(add.path(), add.partitionValues(), add.size(), add.deletionVector()));
                }
            }
        });
        ended.values().forEach(replaced -> totals.set(totals.get().after(replaced)));
        for (RemoveFile remove : removes) {
            String key = LogPaths.key(remove.path());
            RemoveFile entry = live.get(key);
            if (entry != null && DeletionVectorDescriptor.areSame(entry.deletionVector(), remove.deletionVector())) {
                live.remove(key);
                totals.set(totals.get().after(entry));
                if (remove.dataChange()) {
                    ended.put(key, entry);
                }
            }
        }
        live.putAll(begun);
        return ended;
    }

    private void read(CommitSummary commit, Consumer<Action> consumer) {
        JsonActionReader.readAll(table, commit.file(), KINDS, consumer);
    }

    private static RemoveFile entry(
            String path, Map<String, String> partitionValues, long size, Optional<DeletionVectorDescriptor> vector) {
        return new RemoveFile(
                path,
                OptionalLong.empty(),
                true,
                Optional.of(partitionValues),
                OptionalLong.of(size),
                vector,
                OptionalLong.empty(),
                OptionalLong.empty());
    }
}
