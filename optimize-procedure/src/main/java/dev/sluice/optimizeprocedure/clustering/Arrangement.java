package dev.sluice.optimizeprocedure.clustering;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import dev.sluice.datafile.sort.FileLayout;
import dev.sluice.datafile.sort.OrderColumn;
import dev.sluice.log.schema.TableSchema;
import java.util.List;

/**
 * Where a rewrite puts each row.
 *
 * @param dimensions the axes along which a partition's rows are cut into files; an axis is a list of sort keys
 * @param withinFiles the order of a file's rows; without one they follow a curve through the dimensions
 */
public record Arrangement(List<List<OrderColumn>> dimensions, List<OrderColumn> withinFiles) {
    /** A position on the curve has to fit a long. */
    public static final int MAX_DIMENSIONS = 16;

    /** One order through all files of a partition. Without keys, rows stay as they come. */
    public static Arrangement sorted(TableSchema schema, List<OrderColumn> sortedBy) {
        List<OrderColumn> keys = withoutPartitionColumns(schema, sortedBy);
        return new Arrangement(keys.isEmpty() ? List.of() : List.of(keys), keys);
    }

    /** Each file covers a narrow range of every column. */
    public static Arrangement clustered(TableSchema schema, List<OrderColumn> columns, List<OrderColumn> sortedBy) {
        List<OrderColumn> keys = withoutPartitionColumns(schema, sortedBy);
        return new Arrangement(
                columns.stream().map(List::of).toList(), keys.isEmpty() && columns.size() == 1 ? columns : keys);
    }

    private static List<OrderColumn> withoutPartitionColumns(TableSchema schema, List<OrderColumn> keys) {
        return keys.stream().filter(key -> !key.isPartitionColumn(schema)).toList();
    }

    public boolean movesRows() {
        return !dimensions.isEmpty();
    }

    boolean followsCurve() {
        return withinFiles.isEmpty() && movesRows();
    }

    /** The columns that decide a row's file. */
    public List<OrderColumn> keys() {
        return dimensions.stream().flatMap(List::stream).toList();
    }

    /** Equal for arrangements that cut files alike. It is kept in the log. */
    public String fingerprint() {
        return Hashing.farmHashFingerprint64()
                .hashString(dimensions.stream().map(FileLayout::format).collect(joining()), UTF_8)
                .toString();
    }
}
