package dev.sluice.plugin.config;

import dev.sluice.datafile.memory.WriteMemory;
import dev.sluice.datafile.sort.SortSettings;
import io.airlift.units.DataSize;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;

public record SortProperties(OptimizeConfig config) implements SessionPropertiesProvider {
    static final String MIN_SORT_BUFFER = "64kB";

    private static final String SORT_BUFFER_SIZE = "writer_sort_buffer_size";

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return List.of(PropertyKinds.size(
                SORT_BUFFER_SIZE,
                "Rows that one writer sorts in memory before it spills them",
                config.getSortBufferSize(),
                MIN_SORT_BUFFER,
                Long.MAX_VALUE + "B"));
    }

    public SortSettings sortSettings(ConnectorSession session) {
        return new SortSettings(
                session.getProperty(SORT_BUFFER_SIZE, DataSize.class).toBytes(),
                config.getSortSpillPath(),
                WriteMemory.OF_THIS_SERVER);
    }
}
