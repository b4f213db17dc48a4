package dev.sluice.plugin.write.merge;

import io.trino.spi.connector.ConnectorPartitioningHandle;

/** Sends all changes to one file to one writer. */
public enum ByFile implements ConnectorPartitioningHandle {
    INSTANCE
}
