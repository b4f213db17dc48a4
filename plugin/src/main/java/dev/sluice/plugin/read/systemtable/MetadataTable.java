package dev.sluice.plugin.read.systemtable;

import dev.sluice.log.snapshot.Snapshot;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.function.Consumer;

/** A table about a table, named {@code "t$suffix"}. */
public interface MetadataTable {
    List<ColumnMetadata> columns();

    /** Passes on each row, from any thread, in the forms that {@link Rows} takes. The constraint is only a hint. */
    void forEachRow(TupleDomain<Integer> constraint, Consumer<List<?>> output);

    /** A further table {@code t$suffix}, which a module adds to the set of these. */
    interface Kind {
        String suffix();

        MetadataTable of(Snapshot snapshot);
    }
}
