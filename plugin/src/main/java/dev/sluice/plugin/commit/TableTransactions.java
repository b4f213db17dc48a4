package dev.sluice.plugin.commit;

import com.google.inject.Inject;
import com.google.inject.Provider;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.transaction.Author;
import dev.sluice.log.transaction.CommitContext;
import dev.sluice.log.transaction.CommitHook;
import dev.sluice.log.transaction.CommitLoop;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.Reconciler;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.monitor.Monitor;
import io.trino.filesystem.Location;
import io.trino.spi.Node;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;

/** Begins transactions that commit in the name of a session's user. */
public final class TableTransactions {
    private final CommitLoop loop;
    private final Monitor monitor;
    /** Some of them commit too. */
    private final Provider<Set<StatementHook>> hooks;

    private final Reconcilers reconcilers;
    private final String clusterId;
    private final String engine;

    @Inject
    TableTransactions(
            Snapshots snapshots,
            Monitor monitor,
            Provider<Set<StatementHook>> hooks,
            Reconcilers reconcilers,
            Node node) {
        this.loop = new CommitLoop(snapshots);
        this.monitor = monitor;
        this.hooks = hooks;
        this.reconcilers = reconcilers;
        this.clusterId = "trino-%s-%s".formatted(node.getVersion(), node.getNodeIdentifier());
        this.engine = "Trino/%s Sluice".formatted(node.getVersion());
    }

    public TableTransaction begin(ConnectorSession session, SchemaTableName name, Snapshot read) {
        return loop.begin(read, new SessionContext(session, name));
    }

    /** For a table's version 0. */
    public TableTransaction beginNew(ConnectorSession session, SchemaTableName name, DeltaTable table) {
        return loop.beginNew(table, new SessionContext(session, name));
    }

    private final class SessionContext implements CommitContext {
        private final ConnectorSession session;
        private final SchemaTableName name;

        SessionContext(ConnectorSession session, SchemaTableName name) {
            this.session = session;
            this.name = name;
        }

        @Override
        public Author author() {
            return new Author(
                    session.getUser(),
                    session.getQueryId(),
                    clusterId,
                    engine,
                    CommitSessionProperties.comment(session));
        }

        @Override
        public Optional<SetTransaction> batch() {
            return CommitSessionProperties.batch(session);
        }

        @Override
        public List<CommitHook> hooks() {
            return hooks.get().stream()
                    .<CommitHook>map(hook -> commit -> hook.committed(session, name, commit))
                    .toList();
        }

        @Override
        public Optional<Reconciler> reconciler(Snapshot read, StagedOperation loser) {
            return Optional.of(reconcilers.create(session, read, loser));
        }

        @Override
        public OptionalLong observe(OperationKind kind, Supplier<OptionalLong> commit) {
            return monitor.commit(name, kind.historyName(), commit);
        }

        @Override
        public TrinoException explain(TrinoException failure) {
            return TableErrors.named(name, failure);
        }

        @Override
        public void discard(TableStorage storage, List<Location> files) {
            Leftovers.discard(storage, files);
        }
    }
}
