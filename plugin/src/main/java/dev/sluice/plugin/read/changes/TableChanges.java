package dev.sluice.plugin.read.changes;

import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.handle.SluiceColumn;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import java.util.List;

/**
 * One call of {@code table_changes}. Both versions are inclusive.
 *
 * @param columns the table's at the last version
 */
public record TableChanges(
        TableEntry table,
        String tableId,
        long firstVersion,
        long lastVersion,
        ColumnMappingMode mappingMode,
        List<SluiceColumn> columns)
        implements ConnectorTableFunctionHandle {}
