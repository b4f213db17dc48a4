package dev.sluice.plugin.handle;

import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.metastore.TableEntry;

/**
 * One version of a table, with what a worker must know of it to read a file.
 *
 * @param staged whether what its transaction has staged counts too
 */
public record PinnedTable(
        TableEntry entry, String tableId, long version, boolean staged, ColumnMappingMode mappingMode) {}
