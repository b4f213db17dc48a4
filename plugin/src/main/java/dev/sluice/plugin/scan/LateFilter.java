package dev.sluice.plugin.scan;

import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.Verdict;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.split.SluiceSplit;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.predicate.TupleDomain;
import java.util.Optional;

/** Holds a split's file against a dynamic filter that may have arrived, or narrowed, since the split was made. */
final class LateFilter {
    private final TableStorage storage;
    private final SluiceSplit split;
    private final DynamicFilter filter;
    private TupleDomain<ColumnHandle> judged = TupleDomain.all();
    private boolean complete;

    LateFilter(TableStorage storage, SluiceSplit split, DynamicFilter filter) {
        this.storage = storage;
        this.split = split;
        this.filter = filter;
    }

    boolean excludesFile() {
        if (complete) {
            return false;
        }
        complete = filter.isComplete();
        TupleDomain<ColumnHandle> current = filter.getCurrentPredicate();
        if (current.equals(judged)) {
            return false;
        }
        judged = current;
        TupleDomain<FileColumn> predicate = current.transformKeys(SluiceColumn.class::cast)
                .filter((column, _) ->
                        column.isConstantInFile() || split.statistics().isPresent())
                .transformKeys(SluiceColumn::fileColumn);
        return !predicate.isAll()
                && new FilePruner(storage, predicate, Optional.empty()).judge(split.file()) == Verdict.NO_ROW;
    }
}
