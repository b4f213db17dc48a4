package dev.sluice.log.pruning;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.schema.ColumnRef;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;

/**
 * What is known of a filter for single rows. Every row that passes the filter passes this too. Values are in the Trino
 * types that the catalog shows.
 *
 * @param ranges of data columns
 */
public record RowFilter(TupleDomain<ColumnRef> ranges, Optional<Condition> condition) {
    public static final RowFilter ALL = new RowFilter(TupleDomain.all(), Optional.empty());

    /** Any condition, which is far slower to test than ranges. */
    public interface Condition {
        List<ColumnRef> dataColumns();

        /** @param values one block for each of {@link #dataColumns()} */
        boolean mayHold(AddFile file, List<Block> values, int row);
    }
}
