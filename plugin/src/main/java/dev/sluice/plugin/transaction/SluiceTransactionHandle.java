package dev.sluice.plugin.transaction;

import io.trino.spi.connector.ConnectorTransactionHandle;
import java.util.UUID;

public record SluiceTransactionHandle(UUID id, boolean autoCommit) implements ConnectorTransactionHandle {}
