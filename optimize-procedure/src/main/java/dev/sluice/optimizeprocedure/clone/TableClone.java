package dev.sluice.optimizeprocedure.clone;

import com.google.common.collect.ImmutableMap;
import dev.sluice.datafile.index.IndexDefinitions;
import dev.sluice.datafile.index.IndexedFile;
import dev.sluice.log.action.Action;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.snapshot.FileTotals;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.transaction.FileActions;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableRules;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.handshake.Claim;
import dev.sluice.optimizeprocedure.handshake.CloneIdentity;
import dev.sluice.optimizeprocedure.handshake.Existence;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.load.LoadRecords;
import dev.sluice.optimizeprocedure.origin.CloneMode;
import dev.sluice.optimizeprocedure.origin.Origin;
import dev.sluice.optimizeprocedure.restore.FileDifference;
import dev.sluice.optimizeprocedure.restore.Redefinition;
import dev.sluice.optimizeprocedure.restore.Restore;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Makes a folder's table a clone of one version of another, in one commit.
 *
 * @param tableId the target's, whether it exists or not
 */
public record TableClone(Snapshot source, TableFolder target, String tableId, CloneMode mode, Job job) {
    /** How the commit reaches the target's log. */
    public interface Target {
        /** @param replaced empty if the operation is to be version 0 */
        void commit(Optional<Snapshot> replaced, StagedOperation operation);
    }

    /** Refuses a version that has been vacuumed, or a target that cannot be replaced. It writes nothing. */
    public void check() {
        // The clone has the source's protocol, and an unknown feature may keep state that would be left behind.
        Protocols.checkMaintainable(source.header().protocol());
        current().ifPresent(replaced -> {
            var _ = definition(Optional.of(replaced));
            OperationKind kind = kind(Optional.of(replaced));
            if (TableRules.forbidsRemovals(replaced.header(), kind)) {
                TableRules.checkRemovals(
                        replaced.header(), kind, difference(replaced).removed().count());
            }
        });
        Existence.check(source, Existence.retiredPaths(source, job.latest(source), job), job);
    }

    /** Commits a shallow clone, and returns the metrics. */
    public Map<String, Long> commitShallow(
            SchemaTableName sourceName, CloneIdentity identity, Claim.Unwritable unwritable, Target log) {
        return Claim.ofVersion(source, Optional.of(identity), unwritable, job, () -> commit(sourceName, log));
    }

    /** Copies what is still missing, commits a deep clone, and returns the metrics. */
    public Map<String, Long> commitDeep(SchemaTableName sourceName, int threads, Target log) {
        Supplier<Map<String, Long>> complete = () -> {
            new Copies(source, target, job).copyMissing(threads);
            LoadRecords.copy(source, target.storage());
            return commit(sourceName, log);
        };
        // To the target's vacuum, the copies are files that no commit names.
        return target.hasLog() ? Claim.ofAllFiles(target, job, complete) : complete.get();
    }

    /** The entries of the source's indexes, under the names that the files have in the clone. */
    public void copyIndexes(IndexMaintenance indexes) {
        if (IndexDefinitions.of(source.header()).isEmpty()) {
            return;
        }
        Map<IndexedFile, IndexedFile> names = new ConcurrentHashMap<>();
        Translation translation = translation();
        source.scanAll(chunk -> chunk.liveActions()
                .forEach(file -> names.put(IndexedFile.of(file), IndexedFile.of(translation.apply(file)))));
        indexes.copy(source, target.storage(), names);
    }

    private Optional<Snapshot> current() {
        if (!target.hasLog()) {
            return Optional.empty();
        }
        Snapshot latest = job.snapshots().latest(target.table());
        if (!latest.header().metadata().id().equals(tableId)) {
            throw new TrinoException(
                    StandardErrorCode.TRANSACTION_CONFLICT,
                    "Another table was created at %s while this statement ran"
                            .formatted(target.storage().root()));
        }
        return Optional.of(latest);
    }

    private Map<String, Long> commit(SchemaTableName sourceName, Target log) {
        Optional<Snapshot> replaced = current();
        List<Action> definition = definition(replaced);
        Optional<FileActions> changes = replaced.map(this::difference);
        Map<String, Long> metrics = metrics(changes.orElse(FileActions.NONE));
        if (definition.isEmpty() && changes.filter(FileActions::isEmpty).isPresent()) {
            return metrics;
        }
        Operation operation = Restore.withMetrics(new Operation(kind(replaced)), metrics)
                .withParameter("source", sourceName.toString())
                .withParameter("sourceVersion", Long.toString(source.version()))
                .withParameter("isShallow", Boolean.toString(mode == CloneMode.SHALLOW));
        job.check();
        log.commit(replaced, StagedOperation.of(operation, definition).with(changes.orElseGet(this::allFiles)));
        return metrics;
    }

    private OperationKind kind(Optional<Snapshot> replaced) {
        return replaced.flatMap(table -> Origin.linking(table, source)).isPresent()
                ? OperationKind.REPLICA_REFRESH
                : OperationKind.CLONE;
    }

    private FileActions allFiles() {
        Translation translation = translation();
        return FileActions.ofNewTable(consumer -> source.scanAll(chunk -> {
            job.check();
            consumer.accept(chunk.liveActions().stream().map(translation).toList());
            job.count("named_files", chunk.liveCount());
        }));
    }

    private List<Action> definition(Optional<Snapshot> replaced) {
        TableHeader wanted = Redefinition.headerFor(source, target.table(), replaced.map(Snapshot::header));
        return CloneDefinition.actions(wanted, tableId, replaced, mode, target.now(), job);
    }

    private FileActions difference(Snapshot replaced) {
        return new FileDifference(replaced, source, translation(), false, job).actionsKeepingRowIds();
    }

    private Map<String, Long> metrics(FileActions files) {
        FileTotals totals = source.loadTotals();
        return ImmutableMap.<String, Long>builder()
                .put("source_table_size", totals.bytes())
                .put("source_num_of_files", totals.files())
                .put("num_removed_files", files.removed().count())
                .put("removed_files_size", files.removed().bytes())
                .put(Copies.COPIED_FILES, job.total(Copies.COPIED_FILES))
                .put(Copies.COPIED_BYTES, job.total(Copies.COPIED_BYTES))
                .buildOrThrow();
    }

    private Translation translation() {
        return new Translation(source, target, mode);
    }
}
