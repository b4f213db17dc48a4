package dev.sluice.plugin.metadata;

import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.handle.Scan;
import dev.sluice.plugin.handle.SluiceTable;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorTableHandle;

/** A table whose log cannot be read. It exists and can be dropped or renamed; any other use fails with the cause. */
record BrokenTable(TableEntry entry, TrinoException failure) implements ConnectorTableHandle {
    static Scan scan(ConnectorTableHandle table) {
        if (table instanceof BrokenTable broken) {
            throw broken.failure();
        }
        return (Scan) table;
    }

    static SluiceTable readable(ConnectorTableHandle table) {
        return scan(table).table();
    }

    static TableEntry entry(ConnectorTableHandle table) {
        return table instanceof BrokenTable broken
                ? broken.entry()
                : readable(table).entry();
    }
}
