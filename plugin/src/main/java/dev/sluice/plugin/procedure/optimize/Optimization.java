package dev.sluice.plugin.procedure.optimize;

import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.compaction.Rewrite;
import dev.sluice.plugin.execute.Execution;

/** One {@code optimize} of a version of a table. */
public record Optimization(TableEntry table, long version, Rewrite rewrite) implements Execution {
    @Override
    public String procedure() {
        return OptimizeProcedure.NAME;
    }
}
