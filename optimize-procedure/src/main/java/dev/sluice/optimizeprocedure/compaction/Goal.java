package dev.sluice.optimizeprocedure.compaction;

import dev.sluice.datafile.sort.FileLayout;
import dev.sluice.datafile.sort.OrderColumn;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.optimizeprocedure.clustering.Arrangement;
import dev.sluice.optimizeprocedure.clustering.LiquidClustering;
import java.util.List;

/**
 * Which files a rewrite takes, and what it makes of them.
 *
 * @param smallBytes a file up to this size is small
 * @param minFiles the small files that a partition needs before they are packed
 */
public record Goal(Scope scope, Arrangement arrangement, long targetBytes, long smallBytes, int minFiles) {
    /** A lower target would make a file of every row. */
    public static final long MIN_TARGET_BYTES = 1024;

    private static final long DEFAULT_SMALL_BYTES = 100L << 20;

    public enum Scope {
        /** Small files. */
        AFTER_WRITE,
        /** Small files, and those with many deleted rows. */
        ROUTINE,
        /** Small files, those with any deleted row, and in a clustered table those that are not clustered. */
        DUE,
        /** Every small file, unless the partition's are arranged so already. */
        REARRANGE,
        /** Every file. */
        FULL
    }

    /** With the table's own arrangement, and a threshold below what a rewrite writes. */
    public static Goal of(TableHeader header, Scope scope, long targetBytes) {
        TableSchema schema = header.schema();
        List<OrderColumn> sortedBy =
                FileLayout.of(schema, header.metadata().configuration()).sortedBy();
        Arrangement arrangement = LiquidClustering.of(header)
                .map(clustering -> Arrangement.clustered(schema, clustering.keys(), sortedBy))
                .orElseGet(() -> Arrangement.sorted(schema, sortedBy));
        long target = Math.max(MIN_TARGET_BYTES, targetBytes);
        return new Goal(scope, arrangement, target, Math.min(DEFAULT_SMALL_BYTES, target / 2), 2);
    }

    /** For all files, whatever their size. */
    public Goal rearranged(Arrangement other) {
        return new Goal(scope == Scope.FULL ? scope : Scope.REARRANGE, other, targetBytes, Long.MAX_VALUE, minFiles);
    }

    public Goal withSmallBytes(long bytes) {
        return new Goal(scope, arrangement, targetBytes, bytes, minFiles);
    }

    public Goal withMinFiles(int files) {
        return new Goal(scope, arrangement, targetBytes, smallBytes, files);
    }
}
