package dev.sluice.plugin.metadata;

import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.connector.ConnectorMetadata;

/** A part of the connector's metadata. It only hands Trino's calls to the services that it declares. */
interface Dispatcher extends ConnectorMetadata {

    /** The tables as this transaction sees them. */
    SluiceTransaction transaction();
}
