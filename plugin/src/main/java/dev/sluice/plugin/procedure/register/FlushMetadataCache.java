package dev.sluice.plugin.procedure.register;

import static dev.sluice.plugin.execute.Parameter.SCHEMA_NAME;
import static dev.sluice.plugin.execute.Parameter.TABLE_NAME;

import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.read.statistics.StatisticsFiles;
import io.trino.spi.connector.SchemaTableName;

/** {@code CALL system.flush_metadata_cache}: forgets what is held of one table, or of all. */
record FlushMetadataCache(TableCatalog catalog, Snapshots snapshots, StatisticsFiles statistics)
        implements CallProcedure {

    @Override
    public Signature callSignature() {
        return Signature.of("flush_metadata_cache", SCHEMA_NAME.optional(), TABLE_NAME.optional());
    }

    @Override
    public void call(Invocation invocation) {
        if (invocation.arguments().isEmpty()) {
            catalog.names().flushCache();
            snapshots.invalidateAll();
            statistics.flushCache();
            return;
        }
        SchemaTableName name = invocation.name();
        catalog.names().flushCache(name);
        invocation.transaction().entry(name).ifPresent(entry -> {
            DeltaTable table = invocation.transaction().open(invocation.session(), entry);
            snapshots.invalidate(table);
            statistics.flushCache(table.storage());
        });
    }
}
