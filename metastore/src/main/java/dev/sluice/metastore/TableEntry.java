package dev.sluice.metastore;

import io.trino.spi.connector.SchemaTableName;

/** A Delta table. The files of a managed table belong to its entry, and go when it is dropped. */
public record TableEntry(SchemaTableName name, String location, boolean managed) implements Relation {
    /** An entry that leads to no files. All that can be done with it is to drop it. */
    public static TableEntry withoutLocation(SchemaTableName name) {
        return new TableEntry(name, "", false);
    }

    public boolean hasLocation() {
        return !location.isEmpty();
    }
}
