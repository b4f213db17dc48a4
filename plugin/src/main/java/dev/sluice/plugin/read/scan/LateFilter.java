package dev.sluice.plugin.read.scan;

import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.Verdict;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.read.split.SluiceSplit;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.predicate.TupleDomain;
import jakarta.annotation.Nullable;

/** Holds a split's file against a dynamic filter that may have arrived, or narrowed, since the split was made. */
final class LateFilter {
    /** The splits of one scan get the same predicate, and preparing thousands of keys costs more than a small file. */
    static final class SharedPruner {
        private @Nullable TupleDomain<ColumnHandle> predicate;
        private @Nullable FilePruner pruner;

        private synchronized FilePruner of(TableStorage storage, TupleDomain<ColumnHandle> current) {
            if (!current.equals(predicate)) {
                pruner = new FilePruner(storage, current.transformKeys(column -> ((SluiceColumn) column).fileColumn()));
                predicate = current;
            }
            return pruner;
        }
    }

    private final TableStorage storage;
    private final SluiceSplit split;
    private final DynamicFilter filter;
    private final SharedPruner pruner;
    private TupleDomain<ColumnHandle> judged = TupleDomain.all();
    private boolean complete;

    LateFilter(TableStorage storage, SluiceSplit split, DynamicFilter filter, SharedPruner pruner) {
        this.storage = storage;
        this.split = split;
        this.filter = filter;
        this.pruner = pruner;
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
        return canJudge(current) && pruner.of(storage, current).judge(split.file()) == Verdict.NO_ROW;
    }

    private boolean canJudge(TupleDomain<ColumnHandle> predicate) {
        return !predicate
                .filter((column, _) -> ((SluiceColumn) column).isConstantInFile()
                        || split.statistics().isPresent())
                .isAll();
    }
}
