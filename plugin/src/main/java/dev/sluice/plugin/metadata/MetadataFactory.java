package dev.sluice.plugin.metadata;

import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.connector.ConnectorMetadata;

public interface MetadataFactory {
    ConnectorMetadata create(SluiceTransaction transaction);
}
