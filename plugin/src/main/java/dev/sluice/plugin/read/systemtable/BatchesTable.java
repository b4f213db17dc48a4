package dev.sluice.plugin.read.systemtable;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.snapshot.Snapshot;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;

/** {@code $txns}: the last batch that each application recorded. */
record BatchesTable(Snapshot snapshot) implements MetadataTable {
    @Override
    public List<ColumnMetadata> columns() {
        return List.of(
                new ColumnMetadata("app_id", VARCHAR),
                new ColumnMetadata("version", BIGINT),
                new ColumnMetadata("last_updated", TIMESTAMP_TZ_MILLIS));
    }

    @Override
    public void forEachRow(TupleDomain<Integer> constraint, Consumer<List<?>> output) {
        for (SetTransaction batch : new TreeMap<>(snapshot.header().transactions()).values()) {
            output.accept(List.of(
                    batch.appId(),
                    batch.version(),
                    batch.lastUpdated().stream().boxed().findAny().flatMap(Rows::time)));
        }
    }
}
