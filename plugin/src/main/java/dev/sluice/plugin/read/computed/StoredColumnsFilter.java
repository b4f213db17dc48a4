package dev.sluice.plugin.read.computed;

import com.google.common.collect.Sets;
import dev.sluice.plugin.handle.SluiceColumn;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.predicate.TupleDomain;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** What a dynamic filter says of the table's own columns, which alone can prune. */
record StoredColumnsFilter(DynamicFilter filter) implements DynamicFilter {
    static Set<ColumnHandle> of(Set<ColumnHandle> columns) {
        return Set.copyOf(Sets.filter(columns, SluiceColumn.class::isInstance));
    }

    static TupleDomain<ColumnHandle> of(TupleDomain<ColumnHandle> predicate) {
        return predicate.filter((column, _) -> column instanceof SluiceColumn);
    }

    @Override
    public Set<ColumnHandle> getColumnsCovered() {
        return of(filter.getColumnsCovered());
    }

    @Override
    public CompletableFuture<?> isBlocked() {
        return filter.isBlocked();
    }

    @Override
    public boolean isComplete() {
        return filter.isComplete();
    }

    @Override
    public boolean isAwaitable() {
        return filter.isAwaitable();
    }

    @Override
    public TupleDomain<ColumnHandle> getCurrentPredicate() {
        return of(filter.getCurrentPredicate());
    }
}
