package dev.sluice.plugin.read.rewrite;

import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

import dev.sluice.plugin.read.computed.Formula;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.type.Type;
import java.util.List;

/**
 * A column of a {@link ViewAnswer}.
 *
 * @param inputs over the view's stored rows
 */
public record ViewColumn(Merge merge, Type type, List<Formula> inputs) implements ColumnHandle {
    /** How the stored rows of one group give its value. */
    public enum Merge {
        /** They all have the same. */
        NONE,
        /** A sum that is 0 for no rows. */
        COUNT,
        SUM,
        /** From a sum and a count. */
        AVG,
        MIN,
        MAX
    }

    static ViewColumn of(Formula value) {
        return new ViewColumn(Merge.NONE, value.type(), List.of(value));
    }

    public String name() {
        String arguments = inputs.stream().map(Formula::toString).collect(joining(", "));
        return merge == Merge.NONE
                ? arguments
                : "merged_%s(%s)".formatted(merge.name().toLowerCase(ENGLISH), arguments);
    }

    @Override
    public String toString() {
        return name() + ":" + type.getDisplayName();
    }
}
