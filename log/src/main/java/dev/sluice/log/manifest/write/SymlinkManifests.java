package dev.sluice.log.manifest.write;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_STALE_MANIFEST;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.background.BackgroundFailures;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.error.Failures;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.transaction.CommitHook;
import dev.sluice.log.transaction.CommitMayStandException;
import dev.sluice.log.transaction.CommitNotice;
import io.airlift.log.Logger;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Brings the manifests up to date after a commit. A note in the log's folder says which version they show. So they also
 * catch up with commits of writers that keep no manifests, or that were killed before they could.
 */
public record SymlinkManifests(Snapshots snapshots, Parallel parallel, BackgroundFailures failures)
        implements CommitHook {
    private static final Logger LOG = Logger.get(SymlinkManifests.class);
    private static final String WORK = "symlink manifests";
    private static final String NOTE = "symlink-manifests.json";
    private static final int ATTEMPTS = 3;
    private static final int MAX_ROUNDS = 50;
    /** Beyond this many, writing all manifests is quicker than finding those that changed. */
    private static final int MAX_COMMITS_READ = 100;

    /** A version that the manifests show, or a later one. */
    private record Shown(String tableId, String partitionColumns, long version) {
        Shown(Snapshot snapshot) {
            this(
                    snapshot.header().metadata().id(),
                    LogJson.toText(ManifestFolder.partitionColumns(snapshot)),
                    snapshot.version());
        }

        Shown(JsonNode note) {
            this(
                    SideFiles.text(note, "tableId"),
                    SideFiles.text(note, "partitionColumns"),
                    SideFiles.number(note, "version"));
        }

        ObjectNode note() {
            return SideFiles.blank()
                    .put("tableId", tableId)
                    .put("partitionColumns", partitionColumns)
                    .put("version", version);
        }

        boolean leadsTo(Shown later) {
            return tableId.equals(later.tableId)
                    && partitionColumns.equals(later.partitionColumns)
                    && version <= later.version;
        }
    }

    /** With column mapping no manifest can be right, and the table's rules let no commit change files. */
    private static boolean keepsManifests(TableHeader table) {
        return table.configuration().isEnabled(TableConfiguration.SYMLINK_MANIFEST)
                && table.schema().mappingMode() == ColumnMappingMode.NONE;
    }

    @Override
    public void committed(CommitNotice commit) {
        if (!keepsManifests(commit.header())) {
            return;
        }
        for (int attempt = 1; ; attempt++) {
            try {
                // A failed try may have overwritten manifests that another server has since noted as current.
                update(commit.table(), attempt == 1);
                failures.clear(commit.storage(), WORK);
                return;
            } catch (IOException | RuntimeException e) {
                if (attempt == ATTEMPTS) {
                    SideFiles.own(commit.storage()).deleteQuietly(NOTE);
                    report(commit, e);
                    return;
                }
            }
        }
    }

    private void report(CommitNotice commit, Exception failure) {
        failures.record(commit.storage(), WORK, failure);
        long version = commit.header().version();
        // A new table has no readers yet, and a failed statement would leave it without its name.
        if (version > 0) {
            throw new CommitMayStandException(
                    SLUICE_STALE_MANIFEST,
                    ("Version %s was committed, but the table's symlink manifests are out of date: %s. "
                                    + "Do not run the statement again. The next commit, such as a vacuum's, brings them up to date")
                            .formatted(version, Failures.reason(failure)),
                    failure);
        }
        LOG.error(
                failure,
                "The new table %s has no symlink manifests until its next commit",
                commit.table().root());
    }

    private void update(DeltaTable table, boolean trustsNote) throws IOException {
        ManifestFolder folder = new ManifestFolder(table.storage(), parallel);
        SideFiles notes = SideFiles.own(table.storage());
        Optional<Shown> shown = trustsNote && folder.exists() ? notes.readIfUsable(NOTE, Shown::new) : Optional.empty();
        Snapshot first = snapshots.latest(table);
        Optional<Set<String>> outdated = shown.flatMap(before -> changed(before, first));
        // A manifest may overwrite that of a later commit by another server. Whoever writes last sees that commit.
        Snapshot snapshot = first;
        for (int round = 0; keepsManifests(snapshot.header()) && !outdated.equals(Optional.of(Set.of())); round++) {
            if (round == MAX_ROUNDS) {
                throw new IOException("Other writers keep changing the same partitions");
            }
            folder.write(snapshot, outdated);
            Shown written = new Shown(snapshot);
            snapshot = snapshots.latest(table);
            Optional<Set<String>> ours = outdated;
            outdated = changed(written, snapshot)
                    .map(theirs -> Set.copyOf(Sets.intersection(theirs, ours.orElse(theirs))));
        }
        if (keepsManifests(snapshot.header())) {
            notes.write(NOTE, new Shown(first).note());
        }
    }

    /** The manifests whose files the commits since a version have changed. Empty if that may be any of them. */
    private static Optional<Set<String>> changed(Shown before, Snapshot now) {
        long count = now.version() - before.version();
        if (!before.leadsTo(new Shown(now)) || count > MAX_COMMITS_READ) {
            return Optional.empty();
        }
        Collection<LogFile> commits = count == 0
                ? List.of()
                : now.table()
                        .log()
                        .list(before.version() + 1, now.version())
                        .commits()
                        .values();
        if (commits.size() < count) {
            return Optional.empty();
        }
        List<String> columns = ManifestFolder.partitionColumns(now);
        Set<Map<String, String>> partitions = new HashSet<>();
        for (LogFile commit : commits) {
            Set<Map<String, String>> removedFrom = new HashSet<>();
            boolean isOurs = JsonActionReader.readAll(
                            now.table(), commit, Set.of(ActionKind.ADD, ActionKind.REMOVE), action -> {
                                if (action instanceof RemoveFile file) {
                                    removedFrom.add(file.partitionValues().orElse(Map.of()));
                                } else {
                                    partitions.add(((AddFile) action).partitionValues());
                                }
                            })
                    .isPresent();
            if (!isOurs && !removedFrom.stream().allMatch(values -> isSpelledAsAdded(values, now))) {
                return Optional.empty();
            }
            partitions.addAll(removedFrom);
        }
        return Optional.of(partitions.stream()
                .map(values -> ManifestFolder.manifestOf(columns, values))
                .collect(toImmutableSet()));
    }

    /** Another writer's remove need not name its partition, and delta-rs spells numbers and timestamps anew in it. */
    private static boolean isSpelledAsAdded(Map<String, String> removedFrom, Snapshot table) {
        return table.schema().partitionColumns().stream()
                .allMatch(column -> removedFrom.containsKey(column.name())
                        && (column.type() == DeltaPrimitive.STRING || column.type() == DeltaPrimitive.DATE));
    }
}
