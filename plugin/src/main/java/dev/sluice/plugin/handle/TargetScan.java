package dev.sluice.plugin.handle;

import java.util.Optional;

/** The scan of the rows that an {@code UPDATE}, {@code DELETE} or {@code MERGE} may change. */
public record TargetScan(SluiceTable table, RowId rowId) implements Scan {
    @Override
    public Optional<RowId> rowIds() {
        return Optional.of(rowId);
    }

    @Override
    public boolean rewrites() {
        return true;
    }

    @Override
    public String toString() {
        return table.toString();
    }
}
