package dev.sluice.plugin.handle;

import io.trino.spi.connector.ConnectorTableHandle;
import java.util.Optional;

/** What Trino scans: a table's rows, as they are or for one purpose. */
public interface Scan extends ConnectorTableHandle {
    /** The rows that count as read. */
    SluiceTable table();

    /** Present if the scan gives each row an id. */
    default Optional<RowId> rowIds() {
        return Optional.empty();
    }

    /** Whether the files that it reads are about to be replaced, so that they are not worth caching. */
    default boolean rewrites() {
        return false;
    }
}
