package dev.sluice.plugin.procedure.undrop;

import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.ddl.DroppedTables;
import dev.sluice.plugin.ddl.DroppedTables.Kept;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** {@code CALL system.purge_dropped_tables}: deletes dropped tables before their time is up. */
record PurgeDroppedTables(DroppedTables droppedTables, VisibleDrops visible) implements CallProcedure {
    @Override
    public Signature callSignature() {
        return Signature.of("purge_dropped_tables", Parameter.SCHEMA_NAME, Parameter.TABLE_NAME.optional());
    }

    @Override
    public void call(Invocation invocation) {
        droppedTables.checkSupported(callSignature().name());
        List<Kept> tables = visible.named(invocation);
        tables.forEach(kept ->
                invocation.accessControl().checkCanDropTable(null, kept.table().name()));
        List<TrinoException> failures = new ArrayList<>();
        for (Kept kept : DroppedTables.clonesFirst(tables)) {
            try {
                TableErrors.run(kept.table().name(), kept::purge);
            } catch (TrinoException e) {
                failures.add(e);
            }
        }
        if (!failures.isEmpty()) {
            throw new TrinoException(
                    failures.getFirst()::getErrorCode,
                    "%s of %s dropped tables were not purged. %s"
                            .formatted(
                                    failures.size(),
                                    tables.size(),
                                    failures.stream()
                                            .map(TrinoException::getRawMessage)
                                            .collect(Collectors.joining("; "))),
                    failures.getFirst());
        }
    }
}
