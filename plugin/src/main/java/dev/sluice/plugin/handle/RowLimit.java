package dev.sluice.plugin.handle;

import io.trino.spi.connector.SortOrder;
import java.util.Optional;

/** @param order the first sort key, if the rows that are wanted are the first in an order */
public record RowLimit(long rows, Optional<SortKey> order) {
    public record SortKey(SluiceColumn column, SortOrder direction) {}

    @Override
    public String toString() {
        return order.map(key -> "top %s by %s %s".formatted(rows, key.column().name(), key.direction()))
                .orElse("limit " + rows);
    }
}
