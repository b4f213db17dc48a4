package dev.sluice.plugin.read.scan;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.Verdict;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.read.split.SluiceSplit;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.predicate.TupleDomain;
import java.util.Optional;

/** Holds a split's file against a dynamic filter that may have arrived, or narrowed, since the split was made. */
final class LateFilter {
    /** By identity: a scan's splits get the same predicate, and preparing thousands of keys costs more than a small file. */
    private static final Cache<TupleDomain<ColumnHandle>, FilePruner> PRUNERS =
            Caffeine.newBuilder().weakKeys().weakValues().build();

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
        return canJudge(current) && prunerFor(current).judge(split.file()) == Verdict.NO_ROW;
    }

    private boolean canJudge(TupleDomain<ColumnHandle> predicate) {
        return !predicate
                .filter((column, _) -> ((SluiceColumn) column).isConstantInFile()
                        || split.statistics().isPresent())
                .isAll();
    }

    private FilePruner prunerFor(TupleDomain<ColumnHandle> predicate) {
        return PRUNERS.get(
                predicate,
                _ -> new FilePruner(
                        storage,
                        predicate.transformKeys(column -> ((SluiceColumn) column).fileColumn()),
                        Optional.empty()));
    }
}
