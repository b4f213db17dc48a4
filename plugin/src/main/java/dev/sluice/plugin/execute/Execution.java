package dev.sluice.plugin.execute;

import io.trino.spi.connector.ConnectorTableExecuteHandle;

/** One run of a table procedure. It travels to the workers as JSON, so make it a public record. */
public interface Execution extends ConnectorTableExecuteHandle {
    /** The name in the procedure's signature. */
    String procedure();
}
