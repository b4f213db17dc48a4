package dev.sluice.plugin.procedure.load;

import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaType;
import io.trino.spi.connector.ColumnHandle;

/** A column of {@code read_files}. */
public record FilesColumn(String name, DeltaType type) implements ColumnHandle {
    DeltaField field() {
        return new DeltaField(name, type);
    }

    @Override
    public String toString() {
        return name;
    }
}
