package dev.sluice.plugin.procedure.load;

import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.SchemaWidening;
import dev.sluice.optimizeprocedure.source.SourceRequest;
import dev.sluice.optimizeprocedure.source.SourceSchemas;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;

/**
 * One call of {@code read_files}, and the scan that it becomes.
 *
 * @param listing names the files in the statement's context, since the workers need only their own
 */
public record FilesTable(SourceRequest request, SourceSchemas.Inferred schema, int listing)
        implements ConnectorTableFunctionHandle, ConnectorTableHandle {
    DeltaStruct columns() {
        return SchemaWidening.merged(schema.columns(), request.ownColumns());
    }

    @Override
    public String toString() {
        return "read_files(%s)".formatted(request.location());
    }
}
