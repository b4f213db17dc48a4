package dev.sluice.plugin.read.systemtable;

import com.google.inject.Inject;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.handle.SluiceColumn;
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
import java.util.function.Function;

/** Finds the {@code $} tables, and serves them to those who may read all of the table itself. */
public final class MetadataTables {
    private static final String CLONES = "clones";

    private final Map<String, Function<Snapshot, MetadataTable>> kinds;
    private final TypeMapping types;
    private final Executor executor;
    private final Jobs jobs;

    @Inject
    MetadataTables(
            TypeMapping types,
            Parallel parallel,
            CatalogThreads threads,
            TypeManager typeManager,
            Jobs jobs,
            Set<MetadataTable.Kind> further) {
        this.types = types;
        this.jobs = jobs;
        this.executor = threads.executor();
        this.kinds = new HashMap<>(Map.<String, Function<Snapshot, MetadataTable>>of(
                "history",
                snapshot -> new HistoryTable(snapshot, types, parallel),
                "properties",
                PropertiesTable::new,
                "txns",
                BatchesTable::new,
                "transactions",
                snapshot -> new TransactionsTable(snapshot, typeManager.fromSqlType("json")),
                "partitions",
                snapshot -> new PartitionsTable(snapshot, types),
                "files",
                snapshot -> new FilesTable(snapshot, types)));
        further.forEach(kind -> kinds.put(kind.suffix(), kind::of));
    }

    /** The table that a name such as {@code t$files} is about. */
    public Optional<SchemaTableName> baseTable(SchemaTableName name) {
        int mark = name.getTableName().lastIndexOf('$');
        String suffix = name.getTableName().substring(mark + 1);
        if (mark <= 0 || !(kinds.containsKey(suffix) || suffix.equals(CLONES))) {
            return Optional.empty();
        }
        return Optional.of(
                new SchemaTableName(name.getSchemaName(), name.getTableName().substring(0, mark)));
    }

    public Optional<SystemTable> find(ConnectorSession session, SluiceTransaction transaction, SchemaTableName name) {
        return baseTable(name)
                .flatMap(transaction.metastore()::getRelation)
                .filter(TableEntry.class::isInstance)
                .map(TableEntry.class::cast)
                .map(entry -> {
                    Snapshot snapshot = transaction.latest(session, entry);
                    String suffix = name.getTableName()
                            .substring(entry.name().getTableName().length() + 1);
                    // It alone looks beyond the table's own folder.
                    MetadataTable table = suffix.equals(CLONES)
                            ? new ClonesTable(session, transaction, snapshot, jobs)
                            : kinds.get(suffix).apply(snapshot);
                    return new ClassLoaderSafeSystemTable(
                            new Served(name, entry.name(), snapshot, table),
                            getClass().getClassLoader());
                });
    }

    private final class Served implements SystemTable {
        private final SchemaTableName name;
        private final SchemaTableName base;
        private final Snapshot snapshot;
        private final MetadataTable table;

        Served(SchemaTableName name, SchemaTableName base, Snapshot snapshot, MetadataTable table) {
            this.name = name;
            this.base = base;
            this.snapshot = snapshot;
            this.table = table;
        }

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
