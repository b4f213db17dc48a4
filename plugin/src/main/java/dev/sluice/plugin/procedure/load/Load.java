package dev.sluice.plugin.procedure.load;

import dev.sluice.log.schema.TableSchema;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.load.PendingFiles;
import dev.sluice.plugin.write.Insert;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import java.util.List;

/**
 * One run of {@code copy_into}.
 *
 * @param insert for pages of all the table's columns in their exact types
 * @param layoutColumns those that Trino distributes the rows by
 */
public record Load(
        Insert insert,
        List<String> layoutColumns,
        String location,
        PendingFiles.Selection selection,
        boolean ignoreExtraColumns)
        implements ConnectorTableExecuteHandle {
    TableEntry table() {
        return insert.destination().table();
    }

    TableSchema schema() {
        return insert.destination().target().schema();
    }
}
