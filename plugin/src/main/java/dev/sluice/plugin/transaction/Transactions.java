package dev.sluice.plugin.transaction;

import com.google.inject.Inject;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.commit.Leftovers;
import dev.sluice.plugin.commit.TableTransactions;
import dev.sluice.plugin.monitor.Monitor;
import io.trino.filesystem.Location;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** The open transactions of the catalog. */
public final class Transactions {
    private final TableCatalog catalog;
    private final Snapshots snapshots;
    private final Monitor monitor;
    private final TableTransactions writes;
    private final Leftovers leftovers;
    private final LogChecks checks;

    /** Each is made at its first use, which is when Trino names the user. */
    private final Map<ConnectorTransactionHandle, Optional<SluiceTransaction>> open = new ConcurrentHashMap<>();

    private final Map<Object, Use> otherUses = new ConcurrentHashMap<>();

    private record Use(Location root, long beganMillis) {}

    @Inject
    Transactions(
            TableCatalog catalog,
            Snapshots snapshots,
            Monitor monitor,
            TableTransactions writes,
            Leftovers leftovers,
            CatalogThreads threads) {
        this.checks = new LogChecks(catalog, snapshots, threads.executor());
        this.writes = writes;
        this.leftovers = leftovers;
        this.monitor = monitor;
        this.catalog = catalog;
        this.snapshots = snapshots;
    }

    public ConnectorTransactionHandle begin(boolean autoCommit) {
        SluiceTransactionHandle handle = new SluiceTransactionHandle(UUID.randomUUID(), autoCommit);
        open.put(handle, Optional.empty());
        return handle;
    }

    /** A cancelled query may still ask after its end, and must not open a transaction that nobody would end. */
    public SluiceTransaction get(ConnectorTransactionHandle handle, ConnectorSession session) {
        Optional<SluiceTransaction> found = open.computeIfPresent(
                handle,
                (_, used) ->
                        used.or(() -> Optional.of(create(session, ((SluiceTransactionHandle) handle).autoCommit()))));
        if (found == null) {
            throw new TrinoException(
                    StandardErrorCode.TRANSACTION_ALREADY_ABORTED, "The transaction has already ended");
        }
        return found.orElseThrow();
    }

    /** For a procedure, which Trino gives no transaction. */
    public SluiceTransaction outsideTransaction(ConnectorSession session) {
        return create(session, true);
    }

    /** For the next of a procedure's many tables. It sees names and versions anew, and keeps only the {@link Sweeps}. */
    public SluiceTransaction after(ConnectorSession session, SluiceTransaction earlier) {
        SluiceTransaction next = outsideTransaction(session);
        next.statement(session).goOnFrom(earlier.statement(session));
        return next;
    }

    private SluiceTransaction create(ConnectorSession session, boolean autoCommit) {
        return new SluiceTransaction(
                catalog, session.getIdentity(), snapshots, monitor, writes, leftovers, checks, autoCommit);
    }

    /** Empty if it was never used, or has ended. */
    public Optional<SluiceTransaction> find(ConnectorTransactionHandle handle) {
        return open.getOrDefault(handle, Optional.empty());
    }

    public Optional<SluiceTransaction> end(ConnectorTransactionHandle handle) {
        return Objects.requireNonNullElse(open.remove(handle), Optional.empty());
    }

    /** Runs work that writes data files outside a transaction, so that no vacuum here takes them for orphans. */
    public <T> T whileWriting(TableStorage table, Supplier<T> work) {
        Object key = new Object();
        otherUses.put(key, new Use(table.root(), System.currentTimeMillis()));
        try {
            return work.get();
        } finally {
            otherUses.remove(key);
        }
    }

    /** When the oldest other work that may have uncommitted files in a table's folder began. */
    public OptionalLong earliestUse(TableStorage table, SluiceTransaction except) {
        TableLocation folder = TableLocation.of(table);
        Predicate<Location> isTable = root -> {
            try {
                return folder.mayOverlap(TableLocation.of(table, root));
            } catch (TrinoException _) {
                // Where the catalog cannot reach, it writes nothing.
                return false;
            }
        };
        return LongStream.concat(
                        open.values().stream()
                                .flatMap(Optional::stream)
                                .filter(transaction -> !transaction.equals(except) && transaction.hasUsed(isTable))
                                .mapToLong(SluiceTransaction::beganMillis),
                        otherUses.values().stream()
                                .filter(use -> isTable.test(use.root()))
                                .mapToLong(Use::beganMillis))
                .min();
    }
}
