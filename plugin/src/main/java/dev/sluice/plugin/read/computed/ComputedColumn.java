package dev.sluice.plugin.read.computed;

import io.trino.spi.connector.ColumnHandle;

/** A column of {@link ComputedRows} that the table does not store. */
public record ComputedColumn(Formula formula) implements ColumnHandle {
    public static ColumnHandle of(Formula formula) {
        return formula instanceof Formula.Column stored ? stored.column() : new ComputedColumn(formula);
    }

    @Override
    public String toString() {
        return formula + ":" + formula.type().getDisplayName();
    }
}
