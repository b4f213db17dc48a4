package dev.sluice.plugin.read.split;

import com.google.common.collect.MapMaker;
import com.google.inject.Inject;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.predicate.TupleDomain;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The dynamic filter by which each running statement pruned its target. Files outside it were not read, so other
 * commits may change them. A transaction that writes has only one statement.
 */
public final class TargetFilters {
    private final Map<SluiceTransaction, Supplier<TupleDomain<ColumnHandle>>> filters =
            new MapMaker().weakKeys().makeMap();

    @Inject
    TargetFilters() {}

    /** A retried query starts its scan anew, and then only the new one counts. */
    void scanStarted(SluiceTransaction transaction, Supplier<TupleDomain<ColumnHandle>> filter) {
        filters.put(transaction, filter);
    }

    public TupleDomain<SluiceColumn> take(SluiceTransaction transaction) {
        Supplier<TupleDomain<ColumnHandle>> filter = filters.remove(transaction);
        return filter == null ? TupleDomain.all() : filter.get().transformKeys(SluiceColumn.class::cast);
    }
}
