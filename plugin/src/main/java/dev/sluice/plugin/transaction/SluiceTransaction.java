package dev.sluice.plugin.transaction;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.metastore.ForeignTable;
import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.TableEntry;
import dev.sluice.metastore.ViewEntry;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.commit.Leftovers;
import dev.sluice.plugin.commit.TableTransactions;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.monitor.Monitor;
import io.trino.filesystem.Location;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.security.ConnectorIdentity;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SequencedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One Trino transaction: the names and tables as it sees them, each table at one version, and its statements. */
public final class SluiceTransaction {

    private final Metastore metastore;
    private final Snapshots snapshots;
    private final TableCatalog catalog;
    private final Monitor monitor;
    private final TableTransactions writes;
    private final Leftovers leftovers;
    private final LogChecks.OfTransaction checks;
    private final Map<VersionKey, Snapshot> pinned = new ConcurrentHashMap<>();
    private final SequencedMap<String, StatementContext> statements = new LinkedHashMap<>();
    private final long beganMillis = System.currentTimeMillis();
    private Optional<TableTransaction> write = Optional.empty();
    private boolean rolledBack;

    private record VersionKey(Location table, long version) {}

    SluiceTransaction(
            TableCatalog catalog,
            ConnectorIdentity user,
            Snapshots snapshots,
            Monitor monitor,
            TableTransactions writes,
            Leftovers leftovers,
            LogChecks checks) {
        this.checks = checks.begin();
        this.writes = writes;
        this.leftovers = leftovers;
        this.monitor = monitor;
        this.metastore = catalog.names().create(user);
        this.snapshots = snapshots;
        this.catalog = catalog;
    }

    public Metastore metastore() {
        return metastore;
    }

    /** {@link TableCatalog#open}, which pins no version. */
    public DeltaTable open(ConnectorSession session, TableEntry table) {
        return catalog.open(session, table);
    }

    /** {@link TableCatalog#openFolder}. */
    public DeltaTable openFolder(ConnectorSession session, String location) {
        return catalog.openFolder(session, location);
    }

    /** Empty for a view too, since Trino asks for both. */
    public Optional<TableEntry> entry(SchemaTableName name) {
        return metastore.getRelation(name).flatMap(relation -> switch (relation) {
            case TableEntry table -> Optional.of(table);
            case ViewEntry _ -> Optional.empty();
            case ForeignTable other ->
                throw new TrinoException(
                        StandardErrorCode.UNSUPPORTED_TABLE_TYPE,
                        name + " is not a Delta Lake table"
                                + (other.view() ? ", but a view that is materialized or in another SQL dialect" : ""));
        });
    }

    public TableEntry existing(SchemaTableName name) {
        return entry(name).orElseThrow(() -> new TableNotFoundException(name));
    }

    /** Notes that a statement is about to look a name up, so that the logs that it will need can be checked meanwhile. */
    public void expect(ConnectorSession session, SchemaTableName name) {
        checks.expect(session, name);
    }

    public Snapshot latest(ConnectorSession session, TableEntry table) {
        return pin(session, table, LogListing.LATEST, opened -> checks.latest(session, table, opened));
    }

    public Snapshot at(ConnectorSession session, TableEntry table, long version) {
        if (version == LogListing.LATEST) {
            // No table has that version, and its number is the key of the latest.
            return TableErrors.naming(table.name(), () -> snapshots.at(open(session, table), version));
        }
        return pin(session, table, version, opened -> snapshots.at(opened, version));
    }

    /** The snapshot that a handle was made from. */
    public Snapshot snapshot(ConnectorSession session, SluiceTable table) {
        return at(session, table.entry(), table.version());
    }

    /** For listings, which must not keep thousands of tables in memory. */
    public TableHeader header(ConnectorSession session, TableEntry table) {
        return snapshots.latest(catalog.openToLoad(session, metastore, table)).header();
    }

    private Snapshot pin(
            ConnectorSession session, TableEntry table, long version, Function<DeltaTable, Snapshot> loader) {
        if (!table.hasLocation()) {
            throw new TrinoException(
                    SluiceErrorCode.SLUICE_INVALID_TABLE, "The metastore has no location for table " + table.name());
        }
        return TableErrors.naming(table.name(), () -> {
            DeltaTable opened = open(session, table);
            VersionKey key = new VersionKey(opened.root(), version);
            Snapshot snapshot = pinned.get(key);
            if (snapshot == null) {
                Snapshot loaded = monitor.snapshot(
                        table.name(), () -> loader.apply(catalog.openToLoad(session, metastore, table)));
                Snapshot atVersion =
                        pinned.computeIfAbsent(new VersionKey(opened.root(), loaded.version()), _ -> loaded);
                snapshot = pinned.computeIfAbsent(key, _ -> atVersion);
            }
            return snapshot.readBy(opened);
        });
    }

    public synchronized StatementContext statement(ConnectorSession session) {
        return statements.computeIfAbsent(session.getQueryId(), _ -> {
            StatementContext statement = new StatementContext();
            if (rolledBack) {
                statement.rollBack();
            }
            return statement;
        });
    }

    /** For a call to which Trino passes no session. */
    public synchronized StatementContext newestStatement() {
        return statements.sequencedValues().getLast();
    }

    /** The change that this transaction makes to its one table. The first call begins it. */
    public TableTransaction write(ConnectorSession session, SchemaTableName name, Snapshot read) {
        return write(() -> writes.begin(session, name, read));
    }

    /** The same, for a table's version 0. */
    public TableTransaction writeNew(ConnectorSession session, SchemaTableName name, DeltaTable table) {
        return write(() -> writes.beginNew(session, name, table));
    }

    private synchronized TableTransaction write(Supplier<TableTransaction> begin) {
        if (write.isEmpty()) {
            write = Optional.of(begin.get());
        }
        if (rolledBack) {
            write.get().abort();
        }
        return write.get();
    }

    private synchronized Optional<TableTransaction> begunWrite() {
        return write;
    }

    /**
     * Stages a statement's operation on the write, and returns the version that holds it, if any. A write has one
     * statement, so it is committed now: a failure then reaches the client before any result does.
     */
    @CanIgnoreReturnValue
    public OptionalLong apply(StagedOperation operation) {
        return begunWrite().orElseThrow().commit(operation);
    }

    /** The scans among a statement's sources that read the version that it writes to. */
    public List<FilePruner> scansOf(ConnectorSession session, Snapshot target, List<SluiceTable> sources) {
        String id = target.header().metadata().id();
        return sources.stream()
                .filter(source -> source.version() == target.version()
                        && snapshot(session, source).header().metadata().id().equals(id))
                .map(source -> source.pruner(target.storage(), Optional.empty()))
                .toList();
    }

    /** For a statement whose workers are about to write files, of which the coordinator hears only if it gets to finish. */
    public void sweepIfAbandoned(ConnectorSession session, TableEntry table) {
        TableStorage storage = open(session, table).storage();
        statement(session).write().ifAbandoned(() -> leftovers.sweepLater(storage));
    }

    /** Runs a statement's last step as {@link PendingWrite} says. After a failure its files are gone when the client hears of it. */
    public void finishOnce(ConnectorSession session, Runnable step) {
        try {
            statement(session).write().finish(step);
        } catch (RuntimeException e) {
            begunWrite().ifPresent(TableTransaction::abort);
            throw e;
        }
    }

    long beganMillis() {
        return beganMillis;
    }

    boolean hasUsed(Predicate<Location> root) {
        return pinned.keySet().stream().map(VersionKey::table).anyMatch(root);
    }

    public void rollBack() {
        List<StatementContext> begun;
        synchronized (this) {
            rolledBack = true;
            begun = List.copyOf(statements.values());
        }
        begunWrite().ifPresent(TableTransaction::abort);
        begun.forEach(StatementContext::rollBack);
    }
}
