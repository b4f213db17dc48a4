package dev.sluice.plugin.read.systemtable;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Sets;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.snapshot.Snapshot;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The table's configuration, protocol and location. */
record PropertiesTable(Snapshot snapshot) implements MetadataTable {
    @Override
    public List<ColumnMetadata> columns() {
        return List.of(new ColumnMetadata("key", VARCHAR), new ColumnMetadata("value", VARCHAR));
    }

    @Override
    public void forEachRow(TupleDomain<Integer> constraint, Consumer<List<?>> output) {
        Protocol protocol = snapshot.header().protocol();
        Map<String, String> properties =
                new TreeMap<>(snapshot.header().metadata().configuration());
        properties.put("delta.minReaderVersion", Integer.toString(protocol.minReaderVersion()));
        properties.put("delta.minWriterVersion", Integer.toString(protocol.minWriterVersion()));
        Sets.union(protocol.readerFeatures(), protocol.writerFeatures())
                .forEach(feature -> properties.put("delta.feature." + feature, "supported"));
        properties.put("location", snapshot.storage().root().toString());
        properties.forEach((key, value) -> output.accept(List.of(key, value)));
    }
}
