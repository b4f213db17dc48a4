package dev.sluice.plugin.procedure.feature;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.checkpoint.CheckpointScheduler;
import dev.sluice.log.cleanup.LogCleanup;
import dev.sluice.log.definition.Draft;
import dev.sluice.log.definition.FeatureRemoval;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.snapshot.HeaderBuilder;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.table.Maintenance;
import dev.sluice.log.transaction.AllFiles;
import dev.sluice.log.transaction.FileActions;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.plugin.commit.TableTransactions;
import dev.sluice.plugin.ddl.TableSettings;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.procedure.optimize.Compactions;
import dev.sluice.plugin.read.statistics.StatisticsFiles;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Takes a table through the commits that drop a feature, in the caller's thread. */
public record Downgrades(
        TableTransactions commits,
        Transactions transactions,
        Compactions compactions,
        CheckpointScheduler checkpoints,
        TableSettings settings,
        StatisticsFiles statistics,
        Jobs jobs) {
    /** Spark tries two earlier checkpoints when it cannot read one, and must never get past these. */
    private static final int BARRIERS = 3;

    private static final int ATTEMPTS = 5;
    private static final String TRUNCATION_RETENTION = "delta.dropFeatureTruncateHistory.retentionDuration";

    /** Returns the metrics. */
    Map<String, Long> run(
            ConnectorSession session,
            SchemaTableName name,
            Snapshot read,
            FeatureRemoval removal,
            boolean truncateHistory) {
        return transactions.whileWriting(
                read.storage(), () -> new Run(session, name, read, removal, truncateHistory).complete());
    }

    private final class Run {
        private static final String REWRITTEN_FILES = "num_rewritten_files";

        private final ConnectorSession session;
        private final SchemaTableName name;
        private final Snapshot first;
        private final FeatureRemoval removal;
        private final TableFeature feature;
        private final boolean truncateHistory;
        private final Job job;

        Run(
                ConnectorSession session,
                SchemaTableName name,
                Snapshot first,
                FeatureRemoval removal,
                boolean truncateHistory) {
            this.session = session;
            this.name = name;
            this.first = first;
            this.removal = removal;
            this.feature = removal.feature();
            this.truncateHistory = truncateHistory;
            this.job = jobs.start(session, "drop of the feature %s of %s".formatted(feature.protocolName(), name));
        }

        Map<String, Long> complete() {
            check(first);
            if (feature == TableFeature.CHECKPOINT_PROTECTION) {
                truncate();
            }
            if (feature == TableFeature.DOMAIN_METADATA) {
                endDomains();
            }
            if (removal.hidesHistory()) {
                clearDefinition();
                if (feature == TableFeature.DELETION_VECTORS) {
                    purgeVectors();
                    protectVectorFiles();
                }
                for (int barrier = 0; barrier < BARRIERS; barrier++) {
                    checkpoint(
                            commit(latest(), StagedOperation.of(new Operation(OperationKind.EMPTY_COMMIT), List.of())));
                }
            }
            long version = lowerProtocol();
            if (removal.hidesHistory()) {
                checkpoint(version);
            }
            return job.finish(REWRITTEN_FILES);
        }

        /** Refuses at the start what the last commit would. */
        private void check(Snapshot table) {
            TableHeader header = table.header();
            removal.check(header);
            commits.begin(session, name, table).checkCanCommit(OperationKind.DROP_FEATURE);
            TableHeader.requirements(table.table(), Optional.of(header))
                    .ifPresent(required -> required.check(
                            removal.lower(header.protocol()), cleared(header).metadata()));
        }

        private Snapshot latest() {
            return job.latest(first);
        }

        private Draft cleared(TableHeader header) {
            Draft draft = Draft.of(header);
            removal.clear(draft);
            if (feature == TableFeature.COLUMN_MAPPING && removal.changesFiles(header)) {
                // They know columns by their physical names.
                settings.all()
                        .forEach(setting ->
                                setting.describe(header).ifPresent(value -> setting.apply(draft, Optional.of(value))));
            }
            return draft;
        }

        /** The files change in the same commit as the definition that says how to read them. */
        private void clearDefinition() {
            Snapshot read = latest();
            check(read);
            Draft draft = cleared(read.header());
            Metadata metadata = draft.metadata();
            // Shredded files outlast the property that asked for them.
            if (metadata.equals(read.header().metadata()) && !removal.changesFiles(read.header())) {
                return;
            }
            List<Action> definition = ImmutableList.<Action>builder()
                    .add(metadata)
                    .addAll(draft.domainChanges())
                    .build();
            if (!removal.changesFiles(read.header())) {
                commit(read, StagedOperation.of(operation(OperationKind.UNSET_PROPERTIES), definition));
                return;
            }
            rewrite(read, OperationKind.CHANGE_COLUMN, definition, _ -> true);
            if (feature == TableFeature.COLUMN_MAPPING) {
                statistics.drop(read.storage());
            }
        }

        /** In a commit of their own, since only a version that has the feature may name a domain. */
        private void endDomains() {
            Snapshot read = latest();
            check(read);
            List<DomainMetadata> ends = removal.endedDomains(read.header());
            if (!ends.isEmpty()) {
                commit(read, StagedOperation.of(operation(OperationKind.DOMAIN_CLEANUP), ends));
            }
        }

        private void purgeVectors() {
            Snapshot read = latest();
            if (hasVectors(read)) {
                rewrite(
                        read,
                        OperationKind.OPTIMIZE,
                        List.of(),
                        file -> file.deletionVector().isPresent());
            }
        }

        private void rewrite(Snapshot read, OperationKind kind, List<Action> definition, Predicate<AddFile> chosen) {
            Maintenance.DATA_REORGANIZATION.checkAllowed(read.table());
            HeaderBuilder wanted = new HeaderBuilder(Optional.of(read.header()));
            definition.forEach(wanted::apply);
            try (TableTransaction transaction = commits.begin(session, name, read)) {
                List<Action> files = compactions.reformat(
                        session, transaction, wanted.build(read.storage(), read.version() + 1), chosen);
                job.check();
                // A file that arrives meanwhile was written for the old definition.
                transaction.commit(
                        StagedOperation.of(operation(kind), ImmutableList.copyOf(Iterables.concat(definition, files)))
                                .reading(definition.isEmpty() ? List.of() : AllFiles.scan(read)));
                job.count(
                        REWRITTEN_FILES,
                        files.stream().filter(RemoveFile.class::isInstance).count());
            }
        }

        /** Gives the vectors of earlier versions tombstones of their own, so that a vacuum which knows no vectors spares them. */
        private void protectVectorFiles() {
            Snapshot read = latest();
            TableFolder folder = TableFolder.of(read);
            long now = folder.now();
            long retention =
                    read.header().configuration().deletedFileRetention().toMillis();
            Set<String> paths = read.scanTombstones(tombstones -> {
                Set<String> vectors = ConcurrentHashMap.newKeySet();
                tombstones.accept(remove -> remove.deletionVector()
                        .filter(_ -> now - remove.deletionTimestamp().orElse(0) < retention)
                        .flatMap(folder::vectorPath)
                        .filter(path -> folder.relative(path).isPresent())
                        .ifPresent(vectors::add));
                return vectors;
            });
            List<RemoveFile> removes = paths.stream()
                    .sorted()
                    .map(path -> new RemoveFile(
                            path,
                            OptionalLong.of(now),
                            false,
                            Optional.empty(),
                            OptionalLong.empty(),
                            Optional.empty(),
                            OptionalLong.empty(),
                            OptionalLong.empty()))
                    .toList();
            if (!removes.isEmpty()) {
                commit(read, StagedOperation.of(operation(OperationKind.VECTOR_TOMBSTONES), removes));
            }
        }

        private void truncate() {
            Snapshot read = latest();
            if (!LogCleanup.hasProtectedHistory(read)) {
                return;
            }
            if (!truncateHistory) {
                throw removal.refusal(
                        "it protects versions from before another feature was dropped. Pass truncate_history => true to delete them");
            }
            Maintenance.METADATA_CLEANUP.checkAllowed(read.table());
            Duration retention = read.header()
                    .configuration()
                    .retention(TRUNCATION_RETENTION)
                    .orElse(Duration.ofDays(1));
            // The drop that it stands for may have been killed before its last checkpoint.
            checkpoints.checkpointNow(read);
            checkpoints.truncateNow(read, retention);
            if (LogCleanup.hasProtectedHistory(read)) {
                throw removal.refusal(
                        "statements may still be reading the versions that it protects. Run this again once the last drop of a feature is %s hours old, on a table whose %s is not false"
                                .formatted(retention.toHours(), TableConfiguration.LOG_CLEANUP));
            }
        }

        /** It may depend on every file, and so lose to a busy writer; but an attempt writes no data. */
        private long lowerProtocol() {
            for (int attempt = 1; ; attempt++) {
                Snapshot read = latest();
                StagedOperation drop = drop(read);
                try {
                    return commit(read, drop);
                } catch (TrinoException e) {
                    if (attempt == ATTEMPTS || !e.getErrorCode().equals(TRANSACTION_CONFLICT.toErrorCode())) {
                        throw e;
                    }
                }
            }
        }

        private StagedOperation drop(Snapshot read) {
            TableHeader header = read.header();
            check(read);
            Draft draft = cleared(header);
            if (removal.hidesHistory()) {
                if (!draft.metadata().equals(header.metadata())
                        || (feature == TableFeature.DELETION_VECTORS && hasVectors(read))) {
                    throw usedAgain();
                }
                draft.set(TableConfiguration.CHECKPOINT_PROTECTION_VERSION, Long.toString(read.version() + 1));
            } else if ((feature == TableFeature.CHECKPOINT_PROTECTION && LogCleanup.hasProtectedHistory(read))
                    || (feature == TableFeature.DOMAIN_METADATA
                            && !header.domains().isEmpty())) {
                throw usedAgain();
            }
            List<Action> actions = ImmutableList.<Action>builder()
                    .add(removal.lower(header.protocol()), draft.metadata())
                    .addAll(removal.endedDomains(header))
                    .build();
            boolean isInFiles = feature == TableFeature.DELETION_VECTORS || feature == TableFeature.ROW_TRACKING;
            return StagedOperation.of(
                            operation(OperationKind.DROP_FEATURE)
                                    .withParameter("truncateHistory", Boolean.toString(truncateHistory)),
                            actions)
                    .reading(isInFiles ? AllFiles.scan(read) : List.of())
                    .with(feature == TableFeature.ROW_TRACKING ? withoutRowIds(read) : FileActions.NONE);
        }

        private TrinoException usedAgain() {
            return new TrinoException(
                    TRANSACTION_CONFLICT,
                    "Another writer used the feature %s again while this statement ran"
                            .formatted(feature.protocolName()));
        }

        private Operation operation(OperationKind kind) {
            return new Operation(kind).withParameter("featureName", feature.protocolName());
        }

        @CanIgnoreReturnValue
        private long commit(Snapshot read, StagedOperation operation) {
            return commits.begin(session, name, read).commit(operation).orElseThrow();
        }

        private void checkpoint(long version) {
            checkpoints.checkpointNow(job.snapshots().at(first.table(), version));
        }
    }

    private static boolean hasVectors(Snapshot table) {
        return table.scanUntil(
                AllFiles.scan(table).getFirst(),
                selection -> selection.positions().stream()
                        .anyMatch(position -> selection
                                .chunk()
                                .files()
                                .deletionVector(position)
                                .isPresent()));
    }

    private static FileActions withoutRowIds(Snapshot table) {
        return FileActions.of(consumer -> table.scanAll(chunk -> consumer.accept(chunk.liveActions().stream()
                .filter(file -> file.baseRowId().isPresent()
                        || file.defaultRowCommitVersion().isPresent())
                .map(file -> file.withoutRowIds().withDataChange(false))
                .toList())));
    }
}
