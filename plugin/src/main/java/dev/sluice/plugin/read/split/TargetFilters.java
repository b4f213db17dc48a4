package dev.sluice.plugin.read.split;

import com.google.inject.Inject;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.predicate.TupleDomain;

/**
 * The dynamic filter by which each running statement pruned its target. Files outside it were not read, so other
 * commits may change them. A transaction that writes has only one statement.
 */
public final class TargetFilters {

    @Inject
    TargetFilters() {}

    public TupleDomain<SluiceColumn> take(SluiceTransaction transaction) {
        return transaction.newestStatement().targetFilter();
    }
}
