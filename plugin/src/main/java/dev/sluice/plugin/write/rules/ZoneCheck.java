package dev.sluice.plugin.write.rules;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.datafile.rules.RowRules;
import dev.sluice.datafile.rules.ZoneEvidence;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.files.ChunkBuilder;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import io.trino.filesystem.Location;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/**
 * Refuses a write that would go by another time zone than the table's files show. All files are looked at
 * once, and from then on only those of new commits.
 */
public final class ZoneCheck {
    private static final int MAX_TABLES = 10_000;
    /** Beyond this many, a checkpoint is the quicker way to the files. */
    private static final int MAX_NEW_COMMITS = 20;

    private final Cache<Subject, Long> passedVersions =
            Caffeine.newBuilder().maximumSize(MAX_TABLES).build();

    /** A table, and the rules that its files were held against. The check of partition values has none. */
    private record Subject(
            Location location, String tableId, List<RowRules.Condition> conditions, Map<String, String> generated) {}

    /** For a table whose rules can be evaluated. */
    public void beforeNewRows(Snapshot snapshot) {
        checkRules(snapshot, ZoneEvidence::matters);
    }

    /** @param assignments the names of the columns that each clause sets */
    public void beforeUpdate(Snapshot snapshot, Collection<Set<String>> assignments) {
        beforeChoosingRows(snapshot);
        if (!assignments.isEmpty()) {
            checkRules(snapshot, evidence -> assignments.stream().anyMatch(evidence::mattersTo));
        }
    }

    /** Partition values that are read in the wrong zone would make a statement change the wrong rows. */
    public void beforeChoosingRows(Snapshot snapshot) {
        ZoneEvidence evidence = ZoneEvidence.ofPartitionValues(snapshot.schema());
        if (evidence.matters()) {
            check(snapshot, subject(snapshot, List.of(), Map.of()), evidence);
        }
    }

    private void checkRules(Snapshot snapshot, Predicate<ZoneEvidence> matters) {
        RowRules rules = RowRules.declaredBy(snapshot.header());
        ZoneEvidence evidence = ZoneEvidence.ofRules(snapshot.schema(), rules);
        if (matters.test(evidence)) {
            check(snapshot, subject(snapshot, rules.conditions(), rules.generated()), evidence);
        }
    }

    private static Subject subject(
            Snapshot snapshot, List<RowRules.Condition> conditions, Map<String, String> generated) {
        return new Subject(
                snapshot.storage().root(), snapshot.header().metadata().id(), conditions, generated);
    }

    private void check(Snapshot seen, Subject subject, ZoneEvidence evidence) {
        // The verdict is shared, so it must not depend on files that one transaction has removed.
        Snapshot snapshot = seen.committed();
        Long passed = passedVersions.getIfPresent(subject);
        if (passed != null && passed >= snapshot.version()) {
            return;
        }
        if (passed == null || !newFilesAgree(snapshot, passed + 1, evidence)) {
            evidence.check(snapshot);
        }
        passedVersions.put(subject, snapshot.version());
    }

    private static boolean newFilesAgree(Snapshot snapshot, long fromVersion, ZoneEvidence evidence) {
        Optional<List<LogFile>> commits = commitsFrom(snapshot, fromVersion);
        if (commits.isEmpty()) {
            return false;
        }
        AtomicBoolean agree = new AtomicBoolean(true);
        ChunkBuilder chunks = new ChunkBuilder(
                files -> agree.compareAndSet(true, evidence.agrees(new LiveChunk(new FileChunk(files)))));
        try {
            for (LogFile commit : commits.get()) {
                JsonActionReader.read(snapshot.table(), commit, Set.of(ActionKind.ADD), action -> {
                    chunks.add((AddFile) action);
                    return agree.get();
                });
            }
        } catch (DamagedLogException _) {
            // The version may not need this commit. If it does, the pass over all files says so.
            return false;
        }
        chunks.flush();
        return agree.get();
    }

    private static Optional<List<LogFile>> commitsFrom(Snapshot snapshot, long fromVersion) {
        if (snapshot.version() == fromVersion && snapshot.lastFile().isCommit()) {
            return Optional.of(List.of(snapshot.lastFile()));
        }
        return snapshot.version() - fromVersion >= MAX_NEW_COMMITS
                ? Optional.empty()
                : snapshot.table()
                        .log()
                        .list(fromVersion, snapshot.version())
                        .deltas(fromVersion, snapshot.version(), Set.of());
    }
}
