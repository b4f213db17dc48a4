package dev.sluice.plugin.read.rewrite;

import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.read.computed.Formula;
import java.util.Set;

/** An aggregate of a table's rows, in the form by which those of a query and of a view are compared. */
sealed interface Total {
    /** The rows in which none of these columns is NULL. */
    record Count(Set<SluiceColumn> present) implements Total {}

    record Sum(Formula argument) implements Total {}

    record Average(Formula argument) implements Total {}

    record Min(Formula argument) implements Total {}

    record Max(Formula argument) implements Total {}
}
