package dev.sluice.plugin.handle;

import io.trino.spi.connector.ConnectorTableExecuteHandle;

/** The scan that feeds a table procedure, which chooses the splits. */
public record ProcedureScan(SluiceTable table, ConnectorTableExecuteHandle execution) implements Scan {
    @Override
    public boolean rewrites() {
        return true;
    }

    @Override
    public String toString() {
        return table.toString();
    }
}
