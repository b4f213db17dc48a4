package dev.sluice.plugin.procedure.maintain;

import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.read.statistics.StatisticsFiles;

/** {@code CALL system.drop_extended_stats}. */
record DropExtendedStatistics(StatisticsFiles files) implements CallProcedure {
    @Override
    public Signature callSignature() {
        return Signature.of("drop_extended_stats", Parameter.SCHEMA_NAME, Parameter.TABLE_NAME);
    }

    @Override
    public void call(Invocation invocation) {
        invocation.checkCanInsert();
        TableEntry table = invocation.transaction().existing(invocation.name());
        TableErrors.run(
                table.name(),
                () -> files.drop(invocation
                        .transaction()
                        .latest(invocation.session(), table)
                        .storage()));
    }
}
