package dev.sluice.plugin.write.refresh;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.sluice.plugin.transaction.ViewRefresh.Part;
import dev.sluice.plugin.view.ViewShape;
import dev.sluice.plugin.view.ViewShape.Output;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.TimeWithTimeZoneType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VariantType;
import java.util.List;
import java.util.Optional;

/** The rows that a change makes of a view without aggregates. */
record RowMerge(ChangedQuery query) {
    /** A column in which the row to take out could not be told from others that only compare as equal. */
    static Optional<Output> obstacleToRemovals(ViewShape shape) {
        return shape.outputs().stream()
                .filter(output -> !output.type().isComparable()
                        || (!ViewShape.isFloating(output.type())
                                && !TypeParts.leaves(output.type())
                                        .allMatch(leaf -> hasOneForm(leaf, shape.showsStoredValues(output)))))
                .findFirst();
    }

    private static boolean hasOneForm(Type type, boolean isInUtc) {
        return switch (type) {
            case DoubleType _, RealType _, VariantType _, TimeWithTimeZoneType _ -> false;
            case TimestampWithTimeZoneType _ -> isInUtc;
            default -> true;
        };
    }

    /** Only the new rows. */
    String appended() {
        return query.over(Part.ADDED, outputs(), ChangedQuery.named(outputs(), ChangedQuery::value));
    }

    /** What takes the place of the stored rows that are read. */
    String withRemovals() {
        String stored = query.readsStored()
                ? query.stored(Lists.transform(outputs(), ChangedQuery::storedValue)) + " UNION ALL "
                : "";
        return "SELECT %s FROM (%s EXCEPT ALL %s)"
                .formatted(
                        String.join(", ", ChangedQuery.named(outputs(), query::alias)),
                        withSigns(stored + rowsOf(Part.ADDED)),
                        withSigns(rowsOf(Part.REMOVED)));
    }

    private String rowsOf(Part part) {
        return query.over(part, outputs(), Lists.transform(outputs(), ChangedQuery::value));
    }

    /** The sign of its inverse tells one zero from the other. */
    private String withSigns(String rows) {
        return "SELECT *%s FROM (%s) AS parts (%s)"
                .formatted(
                        outputs().stream()
                                .filter(output -> ViewShape.isFloating(output.type()))
                                .map(output -> ", 1e0 / %s < 0".formatted(query.alias(output)))
                                .collect(joining()),
                        rows,
                        outputs().stream().map(query::alias).collect(joining(", ")));
    }

    private List<Output> outputs() {
        return query.shape().outputs();
    }
}
