package dev.sluice.plugin.procedure.load;

import dev.sluice.datafile.text.format.TextFormat;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.load.PendingFiles;
import dev.sluice.optimizeprocedure.source.SourceRequest;
import dev.sluice.plugin.ddl.Redefinition;
import dev.sluice.plugin.write.Insert;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import java.util.List;
import java.util.Optional;

/**
 * One run of {@code copy_into}.
 *
 * @param insert for pages of all the columns that the table will have, in their exact types
 * @param redefinition present if the load changes the table's columns
 * @param layoutColumns those that Trino distributes the rows by
 * @param mergedFormat from the sample that {@code merge_schema} took, which knows the types that nobody chose
 */
public record Load(
        Insert insert,
        Optional<Redefinition> redefinition,
        List<String> layoutColumns,
        SourceRequest request,
        Optional<TextFormat> mergedFormat,
        PendingFiles.Selection selection)
        implements ConnectorTableExecuteHandle {
    TableEntry table() {
        return insert.destination().table();
    }

    TableSchema schema() {
        return insert.destination().target().schema();
    }

    /** The columns that the files may fill. */
    DeltaStruct fillable() {
        return request.withoutOwnColumns(schema().struct());
    }
}
