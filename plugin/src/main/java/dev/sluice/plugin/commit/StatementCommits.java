package dev.sluice.plugin.commit;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.inject.Inject;
import com.google.inject.Provider;
import dev.sluice.datafile.index.SegmentStore;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.transaction.Author;
import dev.sluice.log.transaction.CommitLoop;
import dev.sluice.log.transaction.CommitOutcomeUnknownException;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.StreamedFiles;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.metastore.StoredMetadata;
import dev.sluice.plugin.monitor.Monitor;
import dev.sluice.plugin.procedure.optimize.AutoCompaction;
import dev.sluice.plugin.read.statistics.StatisticsFiles;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.Node;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** Commits a statement's actions in its user's name, and removes its files if it is certain that the commit failed. */
public final class StatementCommits {
    private static final Logger LOG = Logger.get(StatementCommits.class);

    private final CommitLoop committer;
    private final Monitor monitor;
    private final StoredMetadata storedMetadata;
    private final StatisticsFiles statistics;

    /** It commits through this class. */
    private final Provider<AutoCompaction> autoCompaction;

    private final String clusterId;
    private final String engine;

    @Inject
    StatementCommits(
            CommitLoop committer,
            StatisticsFiles statistics,
            Provider<AutoCompaction> autoCompaction,
            Node node,
            Monitor monitor,
            StoredMetadata storedMetadata) {
        this.monitor = monitor;
        this.storedMetadata = storedMetadata;
        this.autoCompaction = autoCompaction;
        this.statistics = statistics;
        this.committer = committer;
        this.clusterId = "trino-%s-%s".formatted(node.getVersion(), node.getNodeIdentifier());
        this.engine = "Trino/%s Sluice".formatted(node.getVersion());
    }

    /** The scans among a statement's sources that read the version that it writes to. */
    public static List<FilePruner> readsOf(
            ConnectorSession session,
            SluiceTransaction transaction,
            Snapshot target,
            List<ConnectorTableHandle> sources) {
        return Streams.stream(Iterables.filter(sources, SluiceTable.class))
                .filter(source -> source.version() == target.version()
                        && transaction
                                .snapshot(session, source)
                                .header()
                                .metadata()
                                .id()
                                .equals(target.header().metadata().id()))
                .map(source -> source.pruner(target.storage(), Optional.empty()))
                .toList();
    }

    /** Writes a table's first version. */
    public void create(ConnectorSession session, TableStorage storage, StatementWrite write) {
        attempt(session, storage, write, () -> {
            committer.create(storage, change(session, write));
            return 0L;
        });
        statistics.forget(storage);
    }

    /** Writes a first version that adds further files, too many to hold in memory. */
    public void create(ConnectorSession session, TableStorage storage, StatementWrite write, StreamedFiles files) {
        attempt(session, storage, write, () -> {
            committer.create(storage, change(session, write), files);
            return 0L;
        });
        statistics.forget(storage);
    }

    /** Refuses a store on which commits are not safe, before a statement writes anything. */
    public void checkStore(TableStorage storage) {
        committer.checkStore(storage);
    }

    /** Refuses a statement that changes rows, before it writes anything, if the session could not commit it. */
    public void checkCanCommitRows(ConnectorSession session, Snapshot read) {
        Protocols.checkWritable(read.header().protocol());
        var _ = CommitSessionProperties.batch(session);
        checkStore(read.storage());
    }

    /** For {@code INSERT}, {@code UPDATE}, {@code DELETE} and {@code MERGE}. Returns the new version, if the actions were committed. */
    public OptionalLong commitRows(ConnectorSession session, Snapshot read, StatementWrite write) {
        Optional<SetTransaction> batch = CommitSessionProperties.batch(session);
        if (batch.isPresent()) {
            return commitBatch(session, read, write, batch.get());
        }
        return write.isEmpty() ? OptionalLong.empty() : OptionalLong.of(publish(session, read, write));
    }

    private OptionalLong commitBatch(
            ConnectorSession session, Snapshot read, StatementWrite write, SetTransaction batch) {
        OptionalLong committed = attempt(
                session, read.storage(), write, () -> committer.commitOnce(read, change(session, write), batch));
        if (committed.isPresent()) {
            autoCompaction.get().afterCommit(session, read, write);
        } else {
            discard(read.storage(), write.ownFiles());
        }
        return committed;
    }

    /** For every other statement. */
    public void commit(ConnectorSession session, Snapshot read, StatementWrite write) {
        publish(session, read, write);
    }

    private long publish(ConnectorSession session, Snapshot read, StatementWrite write) {
        long version = attempt(session, read.storage(), write, () -> committer.commit(read, change(session, write)));
        if (write.operation().name().equals("TRUNCATE")) {
            statistics.forget(read.storage());
        }
        autoCompaction.get().afterCommit(session, read, write);
        return version;
    }

    private <T> T attempt(ConnectorSession session, TableStorage storage, StatementWrite write, Supplier<T> commit) {
        try {
            T result = monitor.commit(write.table(), write.operation().name(), commit);
            storedMetadata.committed(session, write.table());
            return result;
        } catch (CommitOutcomeUnknownException e) {
            throw TableErrors.named(write.table(), e);
        } catch (TrinoException e) {
            discard(storage, write.ownFiles());
            throw TableErrors.named(write.table(), e);
        } catch (RuntimeException e) {
            discard(storage, write.ownFiles());
            throw e;
        }
    }

    public static void discard(TableStorage storage, List<Location> ownFiles) {
        // A cancelled statement arrives as an interrupt, under which storage would refuse to delete.
        boolean interrupted = Thread.interrupted();
        try {
            storage.fileSystem().deleteFiles(ownFiles);
            new SegmentStore(storage).discard(ownFiles);
        } catch (IOException | RuntimeException e) {
            LOG.warn(e, "Files of a statement that committed nothing are left under %s", storage.root());
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private StagedOperation change(ConnectorSession session, StatementWrite write) {
        return new StagedOperation(
                new Author(
                        session.getUser(),
                        session.getQueryId(),
                        clusterId,
                        engine,
                        CommitSessionProperties.comment(session)),
                write.operation(),
                write.reads(),
                write.actions(),
                write.streamed());
    }
}
