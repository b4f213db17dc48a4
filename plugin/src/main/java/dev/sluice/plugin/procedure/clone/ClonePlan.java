package dev.sluice.plugin.procedure.clone;

import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.origin.Origin;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import java.util.Optional;

/**
 * A clone whose arguments and rights have been checked.
 *
 * @param origin holds the target's table id, and is finished if the target has its name already
 */
public record ClonePlan(TableEntry source, long version, TableEntry target, Origin origin)
        implements ConnectorTableExecuteHandle {
    ClonePlan inSchemaRun(String run) {
        return new ClonePlan(source, version, target, origin.withSchemaRun(Optional.of(run)));
    }
}
