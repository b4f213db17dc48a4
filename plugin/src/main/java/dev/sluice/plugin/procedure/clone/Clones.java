package dev.sluice.plugin.procedure.clone;

import static java.util.Locale.ENGLISH;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.optimizeprocedure.clone.CloneHistory;
import dev.sluice.optimizeprocedure.clone.Copies;
import dev.sluice.optimizeprocedure.clone.FileCopy;
import dev.sluice.optimizeprocedure.clone.TableClone;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.handshake.CloneIdentity;
import dev.sluice.optimizeprocedure.index.IndexMaintenance;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.origin.CloneMode;
import dev.sluice.optimizeprocedure.origin.Origin;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.commit.TableTransactions;
import dev.sluice.plugin.config.ProcedureConfig;
import dev.sluice.plugin.config.ProcedureProperties;
import dev.sluice.plugin.ddl.TableRemoval;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.metastore.TableNames;
import dev.sluice.plugin.read.statistics.StatisticsFiles;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.airlift.log.Logger;
import io.trino.spi.ErrorType;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Carries out clones: the files, then the commit, then the name. A run that stops anywhere is completed by the next. */
record Clones(
        Transactions transactions,
        TableTransactions commits,
        IndexMaintenance indexes,
        StatisticsFiles statistics,
        TableRemoval removal,
        Jobs jobs,
        ProcedureConfig config) {
    private static final Logger LOG = Logger.get(Clones.class);

    /** The run is cancelled by interrupting the calling thread. */
    Run start(ConnectorSession session, SluiceTransaction transaction, ClonePlan plan) {
        return new Run(session, transaction, plan);
    }

    final class Run implements TableClone.Target {
        private final ConnectorSession session;
        private final SluiceTransaction transaction;
        private final ClonePlan plan;
        private final Origin origin;
        private final Job job;
        private final Snapshot source;
        private final TableFolder target;
        private final TableClone clone;
        private boolean markedForClaim;
        private boolean creating;
        private OptionalLong committed = OptionalLong.empty();

        private Run(ConnectorSession session, SluiceTransaction transaction, ClonePlan plan) {
            this.session = session;
            this.transaction = transaction;
            this.plan = plan;
            this.origin = plan.origin();
            this.job = jobs.start(
                    session,
                    "%s clone of %s to %s"
                            .formatted(
                                    origin.mode().name().toLowerCase(ENGLISH),
                                    plan.source().name(),
                                    plan.target().name()));
            this.source = transaction.at(session, plan.source(), plan.version());
            if (!source.header().metadata().id().equals(origin.sourceTableId())) {
                throw new TrinoException(
                        StandardErrorCode.TRANSACTION_CONFLICT,
                        "The table %s was re-created while this statement ran"
                                .formatted(plan.source().name()));
            }
            this.target = new TableFolder(transaction.open(session, plan.target()));
            this.clone = new TableClone(source, target, origin.tableId(), origin.mode(), job);
        }

        /** Refuses what the plan's arguments alone do not show. It writes nothing. */
        void check() {
            TableErrors.run(plan.source().name(), clone::check);
        }

        /** Passes on the files that must be copied, from several threads. */
        void forEachCopy(Consumer<FileCopy> consumer) {
            if (origin.mode() == CloneMode.DEEP) {
                markFolder();
                TableErrors.run(plan.source().name(), () -> new Copies(source, target, job).forEachMissing(consumer));
            }
        }

        /** Does it all on this machine. */
        Map<String, Long> complete() {
            if (origin.mode() == CloneMode.DEEP) {
                markFolder();
                if (origin.finished()) {
                    // Most of the copying need not hold up the target's vacuums.
                    TableErrors.run(
                            plan.source().name(),
                            () -> new Copies(source, target, job).copyMissing(config.getCopyThreads()));
                }
            }
            return finish(0, 0);
        }

        /** Takes the numbers of what the workers have copied, and returns the metrics. */
        Map<String, Long> finish(long copiedFiles, long copiedBytes) {
            job.count(Copies.COPIED_FILES, copiedFiles);
            job.count(Copies.COPIED_BYTES, copiedBytes);
            SchemaTableName name = plan.target().name();
            Map<String, Long> metrics = origin.mode() == CloneMode.DEEP
                    ? clone.commitDeep(plan.source().name(), config.getCopyThreads(), this)
                    : commitShallow();
            if (origin.finished()) {
                // The next refresh needs this to follow an append-only source, and indexes can take long.
                noteFinished();
            }
            try {
                clone.copyIndexes(indexes);
            } catch (TrinoException e) {
                LOG.warn(e, "The clone %s may lack its source's indexes", name);
            }
            if (origin.mode() == CloneMode.DEEP) {
                copyStatistics();
            }
            // Last, since a second run refuses a target that has its name.
            if (!origin.finished()) {
                giveName();
                noteFinished();
            }
            LOG.info("The %s has ended: %s", job.description(), metrics);
            return metrics;
        }

        private void copyStatistics() {
            try {
                statistics.copy(
                        source,
                        target.table(),
                        committed.orElseGet(
                                () -> job.snapshots().latest(target.table()).version()));
            } catch (TrinoException e) {
                LOG.warn(
                        e,
                        "The clone %s lacks its source's statistics until ANALYZE is run",
                        plan.target().name());
            }
        }

        /** The folder is marked before the claim is written: only the mark can prove that a killed run never committed. */
        private Map<String, Long> commitShallow() {
            SchemaTableName name = plan.target().name();
            if (!origin.finished() && Origin.read(target).isEmpty()) {
                markFolder();
                markedForClaim = true;
            }
            try {
                return clone.commitShallow(
                        plan.source().name(),
                        new CloneIdentity(name.getSchemaName(), name.getTableName(), target.uri(), origin.tableId()),
                        ProcedureProperties.unwritable(session),
                        this);
            } catch (RuntimeException e) {
                if (markedForClaim && !creating) {
                    Origin.remove(target);
                }
                throw e;
            }
        }

        private void noteFinished() {
            try {
                origin.asFinished().write(target);
            } catch (TrinoException e) {
                LOG.warn(
                        e,
                        "The clone %s is complete, but its folder does not say so",
                        plan.target().name());
            }
        }

        private void markFolder() {
            if (!origin.finished()) {
                origin.write(target);
            }
        }

        @Override
        public void commit(Optional<Snapshot> replaced, StagedOperation operation) {
            checkSourceIsNotBeingDropped();
            // The transaction owns no file: after a failure the copies stay for the next run.
            committed = replaced.map(this::beginReplacement)
                    .orElseGet(this::beginCreation)
                    .commit(operation);
        }

        private TableTransaction beginCreation() {
            if (origin.finished()) {
                throw new TrinoException(
                        StandardErrorCode.TRANSACTION_CONFLICT,
                        "The table %s was dropped while this statement ran"
                                .formatted(plan.target().name()));
            }
            if (!markedForClaim) {
                markFolder();
            }
            creating = true;
            return commits.beginNew(session, plan.target().name(), target.table());
        }

        private TableTransaction beginReplacement(Snapshot read) {
            // A twin of this statement has finished the table, and what was written to it since is not this one's to
            // replace.
            if (!origin.finished() && !CloneHistory.isUnused(read, target)) {
                throw new TrinoException(
                        StandardErrorCode.TABLE_ALREADY_EXISTS,
                        "The table %s was created while this statement ran"
                                .formatted(plan.target().name()));
            }
            return commits.begin(session, plan.target().name(), read);
        }

        /** A drop takes the name first, and then deletes its own announcement among the other files. */
        private void checkSourceIsNotBeingDropped() {
            if (origin.mode() == CloneMode.SHALLOW
                    && plan.source().managed()
                    && !currentNames().entry(plan.source().name()).equals(Optional.of(plan.source()))) {
                throw new TrinoException(
                        StandardErrorCode.TRANSACTION_CONFLICT,
                        "The table %s was dropped or renamed while this statement ran"
                                .formatted(plan.source().name()));
            }
        }

        /** The statement's own view of the metastore remembers what it saw first. */
        private SluiceTransaction currentNames() {
            return transactions.outsideTransaction(session);
        }

        private void giveName() {
            try {
                transaction.metastore().createTable(plan.target(), session.getUser(), session.getQueryId());
            } catch (TrinoException e) {
                // Only a refusal proves that the name was not given. A twin of this statement may have given it,
                // though.
                if (e.getErrorCode().getType() == ErrorType.USER_ERROR
                        && job.snapshots().latest(target.table()).version() == 0
                        && TableNames.at(
                                        session,
                                        currentNames(),
                                        target.uri(),
                                        plan.target().name())
                                .isEmpty()) {
                    removal.discard(target, job);
                }
                throw e;
            }
        }
    }
}
