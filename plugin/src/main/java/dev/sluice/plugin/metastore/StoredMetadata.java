package dev.sluice.plugin.metastore;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.inject.Inject;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.metastore.TableDescription;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.monitor.Monitor;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.airlift.concurrent.Threads;
import io.airlift.log.Logger;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Copies a table's version, schema and comment into its metastore entry, shortly after a commit. Sluice never reads the copy. */
public final class StoredMetadata {
    private static final Logger LOG = Logger.get(StoredMetadata.class);
    private static final int ATTEMPTS = 3;
    private static final Duration RETRY_DELAY = Duration.ofSeconds(1);
    private static final Duration SHUTDOWN_GRACE = Duration.ofSeconds(10);

    private final Transactions transactions;
    private final Monitor monitor;
    private final Duration delay;
    private final ScheduledThreadPoolExecutor executor;
    private final Set<SchemaTableName> waiting = ConcurrentHashMap.newKeySet();

    @Inject
    StoredMetadata(Transactions transactions, Monitor monitor, SharedMetastoreConfig config, CatalogName catalog) {
        this.transactions = transactions;
        this.monitor = monitor;
        this.delay = config.getStoreInterval().toJavaTime();
        this.executor = new ScheduledThreadPoolExecutor(
                Math.max(1, config.getStoreThreads()),
                Threads.daemonThreadsNamed("sluice-" + catalog.toString().replace("%", "%%") + "-metastore-%s"),
                new ThreadPoolExecutor.DiscardPolicy());
        executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    /** Never throws, since its caller would take that for a failed commit. */
    public void committed(ConnectorSession session, SchemaTableName table) {
        try {
            if (SharedMetastoreSessionProperties.isStoreTableMetadata(session)) {
                schedule(session, table, delay, 1);
            }
        } catch (RuntimeException e) {
            LOG.warn(e, "The metadata of %s is not copied to the metastore", table);
        }
    }

    private void schedule(ConnectorSession session, SchemaTableName table, Duration after, int attempt) {
        if (waiting.add(table)) {
            var _ = executor.schedule(() -> attempt(session, table, attempt), after.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private void attempt(ConnectorSession session, SchemaTableName table, int attempt) {
        waiting.remove(table);
        try {
            if (monitor.background("store-table-metadata", () -> store(session, table))) {
                return;
            }
        } catch (RuntimeException e) {
            LOG.warn("The metadata of %s is not copied to the metastore: %s", table, e.getMessage());
        }
        if (attempt < ATTEMPTS) {
            schedule(session, table, RETRY_DELAY, attempt + 1);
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

    @PreDestroy
    public void stop() {
        MoreExecutors.shutdownAndAwaitTermination(executor, SHUTDOWN_GRACE);
    }
}
