package dev.sluice.plugin.metadata;

import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.connector.ConnectorMetadata;

/** A part of the connector's metadata. It only hands Trino's calls to the services. */
interface Dispatcher extends ConnectorMetadata {
    MetadataFactory services();

    /** The tables as this transaction sees them. */
    SluiceTransaction transaction();
}
