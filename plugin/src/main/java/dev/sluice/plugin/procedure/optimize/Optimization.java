package dev.sluice.plugin.procedure.optimize;

import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.compaction.Rewrite;
import io.trino.spi.connector.ConnectorTableExecuteHandle;

/** One {@code optimize} of a version of a table. */
public record Optimization(TableEntry table, long version, Rewrite rewrite) implements ConnectorTableExecuteHandle {}
