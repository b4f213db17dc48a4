package dev.sluice.plugin.read.systemtable;

import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.execute.VisibleTables;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.security.TableAccess;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.plugin.base.classloader.ClassLoaderSafeSystemTable;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.metrics.Distribution;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeManager;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;

/** Finds the {@code $} tables, and serves them to those who may read all of the table itself. */
public final class MetadataTables {
    /** In a transaction these show what is staged. The others describe commits. */
    private static final ImmutableSet<String> OF_ROWS = ImmutableSet.of("files", "partitions");

    private final Map<String, Opener> kinds = new HashMap<>();
    private final TypeMapping types;
    private final Executor executor;

    private interface Opener {
        MetadataTable open(ConnectorSession session, SluiceTransaction transaction, Snapshot snapshot);
    }

    @Inject
    MetadataTables(
            TypeMapping types,
            Parallel parallel,
            CatalogThreads threads,
            TypeManager typeManager,
            Jobs jobs,
            Set<MetadataTable.Kind> further) {
        this.types = types;
        this.executor = threads.executor();
        kinds.put("history", (_, _, snapshot) -> new HistoryTable(snapshot, types, parallel));
        kinds.put("refreshes", (_, _, snapshot) -> new RefreshesTable(snapshot, types, parallel));
        kinds.put("properties", (_, _, snapshot) -> new PropertiesTable(snapshot));
        kinds.put("txns", (_, _, snapshot) -> new BatchesTable(snapshot));
        kinds.put("transactions", (_, _, snapshot) -> new TransactionsTable(snapshot, typeManager.fromSqlType("json")));
        kinds.put(
                "partitions",
                (_, _, snapshot) -> new PartitionsTable(snapshot, new BoundsLayout(snapshot.schema(), types)));
        kinds.put("files", (_, _, snapshot) -> new FilesTable(snapshot, new BoundsLayout(snapshot.schema(), types)));
        kinds.put("clones", (session, transaction, snapshot) -> new ClonesTable(session, transaction, snapshot, jobs));
        further.forEach(kind -> kinds.put(kind.suffix(), (_, _, snapshot) -> kind.of(snapshot)));
    }

    /** The table that a name such as {@code t$files} is about. */
    public Optional<SchemaTableName> baseTable(SchemaTableName name) {
        int mark = name.getTableName().lastIndexOf('$');
        String suffix = name.getTableName().substring(mark + 1);
        if (mark <= 0 || !kinds.containsKey(suffix)) {
            return Optional.empty();
        }
        return Optional.of(
                new SchemaTableName(name.getSchemaName(), name.getTableName().substring(0, mark)));
    }

    public Optional<SystemTable> find(ConnectorSession session, SluiceTransaction transaction, SchemaTableName name) {
        return baseTable(name)
                .flatMap(base -> VisibleTables.delta(transaction.metastore(), base))
                .map(entry -> {
                    String suffix = name.getTableName()
                            .substring(entry.name().getTableName().length() + 1);
                    boolean ofRows = OF_ROWS.contains(suffix);
                    Snapshot snapshot =
                            ofRows ? transaction.current(session, entry) : transaction.latest(session, entry);
                    if (ofRows) {
                        transaction.addRead(SluiceTable.of(entry, snapshot));
                    }
                    MetadataTable table = kinds.get(suffix).open(session, transaction, snapshot);
                    return new ClassLoaderSafeSystemTable(
                            new Served(name, entry.name(), snapshot, table, types, executor),
                            getClass().getClassLoader());
                });
    }

    private record Served(
            SchemaTableName name,
            SchemaTableName base,
            Snapshot snapshot,
            MetadataTable table,
            TypeMapping types,
            Executor executor)
            implements SystemTable {

        @Override
        public Distribution getDistribution() {
            return Distribution.SINGLE_COORDINATOR;
        }

        @Override
        public ConnectorTableMetadata getTableMetadata() {
            return new ConnectorTableMetadata(name, table.columns());
        }

        @Override
        public ConnectorPageSource pageSource(
                ConnectorTransactionHandle transactionHandle,
                ConnectorSession session,
                TupleDomain<Integer> constraint,
                ConnectorAccessControl accessControl) {
            TableAccess.checkCanReadAll(accessControl, base, SluiceColumn.visible(snapshot.schema(), types));
            return Rows.stream(
                    table.columns(),
                    executor,
                    output -> TableErrors.run(base, () -> table.forEachRow(constraint, output)));
        }
    }
}
