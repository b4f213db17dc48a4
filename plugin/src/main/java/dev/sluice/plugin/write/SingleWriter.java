package dev.sluice.plugin.write;

import io.trino.spi.connector.ConnectorPartitioningHandle;

/**
 * Sends all rows to one writer, which can then count identity values without asking anyone. It must not call itself
 * single-node: Trino would gather the rows into one partition, and still start a writer for each of several.
 */
public enum SingleWriter implements ConnectorPartitioningHandle {
    INSTANCE
}
