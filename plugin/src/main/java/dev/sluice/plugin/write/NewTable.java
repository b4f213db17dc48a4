package dev.sluice.plugin.write;

import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import java.util.List;
import java.util.OptionalLong;

/**
 * A table whose first version, or whose replacement, is being written.
 *
 * @param replacedVersion empty if there was no table
 */
public record NewTable(
        Destination destination,
        Protocol protocol,
        Metadata metadata,
        List<DomainMetadata> domains,
        OptionalLong replacedVersion)
        implements ConnectorOutputTableHandle {}
