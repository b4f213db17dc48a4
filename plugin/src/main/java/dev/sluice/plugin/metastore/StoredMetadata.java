package dev.sluice.plugin.metastore;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.inject.Inject;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.background.WorkQueue;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.transaction.CommitNotice;
import dev.sluice.metastore.TableDescription;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.commit.StatementHook;
import dev.sluice.plugin.monitor.Monitor;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Copies a table's version, schema and comment into its metastore entry, shortly after a commit. Sluice never reads the copy. */
public final class StoredMetadata implements StatementHook {
    private static final Logger LOG = Logger.get(StoredMetadata.class);
    private static final int ATTEMPTS = 3;
    private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

    private final Transactions transactions;
    private final Monitor monitor;
    private final WorkQueue<Request> requests;
    private final WorkQueue<Request> retries;

    private record Request(ConnectorSession session, SchemaTableName name, Location root, int attempt) {}

    @Inject
    StoredMetadata(
            Transactions transactions, Monitor monitor, SharedMetastoreConfig config, BackgroundWork background) {
        this.transactions = transactions;
        this.monitor = monitor;
        int threads = Math.max(1, config.getStoreThreads());
        this.requests =
                background.optionalQueue(threads, config.getStoreInterval().toJavaTime(), this::serve);
        this.retries = background.optionalQueue(threads, RETRY_DELAY, this::serve);
    }

    @Override
    public void committed(ConnectorSession session, SchemaTableName table, CommitNotice commit) {
        if (SharedMetastoreSessionProperties.isStoreTableMetadata(session)) {
            requests.add(
                    commit.table().root(),
                    new Request(session, table, commit.table().root(), 1));
        }
    }

    /** One folder may go by several names. */
    private void serve(List<Request> run) {
        run.stream()
                .collect(toImmutableMap(Request::name, request -> request, (_, later) -> later))
                .values()
                .forEach(this::attempt);
    }

    private void attempt(Request request) {
        try {
            if (monitor.background("store-table-metadata", () -> store(request.session(), request.name()))) {
                return;
            }
        } catch (RuntimeException e) {
            LOG.warn("The metadata of %s is not copied to the metastore: %s", request.name(), e.getMessage());
        }
        if (request.attempt() < ATTEMPTS) {
            retries.add(
                    request.root(),
                    new Request(request.session(), request.name(), request.root(), request.attempt() + 1));
        }
    }

    /** Returns false if there is no entry: a new table gets its name only after its first commit. */
    private boolean store(ConnectorSession session, SchemaTableName name) {
        SluiceTransaction transaction = transactions.outsideTransaction(session);
        Optional<TableEntry> entry = transaction.entry(name);
        entry.ifPresent(table -> {
            TableHeader header = transaction.header(session, table);
            transaction
                    .metastore()
                    .storeDescription(
                            table,
                            new TableDescription(
                                    header.version(),
                                    header.metadata().schemaString(),
                                    header.metadata().description()));
        });
        return entry.isPresent();
    }
}
