package dev.sluice.plugin.transaction;

import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.transaction.Read;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.metastore.ForeignTable;
import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.TableEntry;
import dev.sluice.metastore.ViewEntry;
import dev.sluice.optimizeprocedure.staged.RowOrigins;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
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
    private final Map<String, StatementContext> statements = new HashMap<>();
    /** Empty under auto-commit, where the one statement commits its own write. */
    private final Optional<Staging> staging;

    private final long beganMillis = System.currentTimeMillis();
    private Optional<TableTransaction> write = Optional.empty();
    private boolean rolledBack;
    private volatile boolean sinkFillsDefaults;
    private volatile Optional<ViewRefresh> refresh = Optional.empty();

    private record VersionKey(Location table, long version) {}

    SluiceTransaction(
            TableCatalog catalog,
            ConnectorIdentity user,
            Snapshots snapshots,
            Monitor monitor,
            TableTransactions writes,
            Leftovers leftovers,
            LogChecks checks,
            boolean autoCommit) {
        this.staging = autoCommit ? Optional.empty() : Optional.of(new Staging(writes));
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

    /** The {@link #latest} version, with what earlier statements have staged on it. */
    public Snapshot current(ConnectorSession session, TableEntry table) {
        Snapshot latest = latest(session, table);
        return staging.map(staged -> staged.withStaged(session, latest)).orElse(latest);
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
        if (table.version() < 0) {
            return refresh.flatMap(running -> running.part(table.version())).orElseThrow();
        }
        return table.source().staged() ? current(session, table.entry()) : at(session, table.entry(), table.version());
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
            } else if (staging.isPresent()) {
                // A transaction may outlast the right to read what it has pinned.
                var _ = catalog.openToLoad(session, metastore, table);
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

    public void endStatement(ConnectorSession session) {
        statement(session).forgetPlans();
        staging.ifPresent(staged -> staged.endStatement(session));
    }

    /** Whether the sink, rather than Trino, supplies the columns that an insert into the written table leaves out. */
    public void setSinkFillsDefaults(boolean fills) {
        sinkFillsDefaults = fills;
    }

    public boolean sinkFillsDefaults() {
        return sinkFillsDefaults;
    }

    public void beginRefresh(TableEntry view) {
        checkAutoCommit("REFRESH MATERIALIZED VIEW");
        refresh = Optional.of(new ViewRefresh(view));
    }

    /** Present if the transaction's one statement refreshes a materialized view. */
    public Optional<ViewRefresh> refresh() {
        return refresh;
    }

    /** Refuses a statement whose change could not wait for {@code COMMIT}, nor be rolled back. */
    public void checkAutoCommit(String statement) {
        if (staging.isPresent()) {
            throw new TrinoException(
                    StandardErrorCode.AUTOCOMMIT_WRITE_CONFLICT,
                    "%s cannot run in a transaction, which can hold only queries, INSERT, UPDATE, DELETE, MERGE and TRUNCATE. Run it with auto-commit"
                            .formatted(statement));
        }
    }

    /** Notes rows that later statements may depend on, so that the commit is judged on them too. */
    public void addRead(SluiceTable scan) {
        staging.ifPresent(staged -> staged.addRead(scan));
    }

    /** Present once a statement has begun to write, unless it commits by itself. */
    public Optional<RowOrigins> rowOrigins() {
        return staging.flatMap(Staging::table).map(WrittenTable::origins);
    }

    /** The change that this transaction makes to its one table. The first call begins it. */
    public TableTransaction write(ConnectorSession session, SchemaTableName name, Snapshot read) {
        return staging.map(staged -> unlessRolledBack(staged.write(session, name, read)))
                .orElseGet(() -> write(() -> writes.begin(session, name, read)));
    }

    /** The same, for a table's version 0. */
    public TableTransaction writeNew(ConnectorSession session, SchemaTableName name, DeltaTable table) {
        return write(() -> writes.beginNew(session, name, table));
    }

    private synchronized TableTransaction write(Supplier<TableTransaction> begin) {
        if (write.isEmpty()) {
            write = Optional.of(begin.get());
        }
        return unlessRolledBack(write.get());
    }

    private synchronized TableTransaction unlessRolledBack(TableTransaction begun) {
        if (rolledBack) {
            begun.abort();
        }
        return begun;
    }

    private synchronized Optional<TableTransaction> begunWrite() {
        return write.or(() -> staging.flatMap(Staging::table).map(WrittenTable::write));
    }

    /**
     * Commits the operation of a statement that runs with auto-commit, and returns the version that holds it, if any. It does
     * not wait for the transaction's end, so that a failure reaches the client before any result does.
     */
    @CanIgnoreReturnValue
    public OptionalLong apply(StagedOperation operation) {
        checkState(staging.isEmpty(), "%s cannot commit by itself in a transaction", operation.kind());
        return begunWrite().orElseThrow().commit(operation);
    }

    /** {@link #apply} with auto-commit. Otherwise the operation waits for {@code COMMIT}, and has no version yet. */
    @CanIgnoreReturnValue
    public OptionalLong changeRows(ConnectorSession session, StagedOperation operation) {
        if (staging.isEmpty()) {
            return apply(operation);
        }
        staging.get().stage(session, operation, statement(session).measured());
        return OptionalLong.empty();
    }

    /** What {@code COMMIT} must commit. If that is refused, the transaction is rolled back. */
    public Optional<Staging.Closed> closeStaging() {
        try {
            return staging.flatMap(Staging::close);
        } catch (RuntimeException e) {
            rollBack();
            throw e;
        }
    }

    /** The scans among these that read the version that is written to. */
    public static List<Read> scansOf(Snapshot target, List<SluiceTable> sources) {
        String id = target.header().metadata().id();
        return sources.stream()
                .filter(source -> source.version() == target.version()
                        && source.source().tableId().equals(id))
                .map(source -> source.asRead(target.storage(), Optional.empty()))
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
