package dev.sluice.metastore;

import io.trino.spi.connector.SchemaTableName;
import java.util.Optional;

/**
 * A Delta table. The files of a managed table belong to its entry, and go when it is dropped.
 *
 * @param view the definition of the materialized view whose rows it holds, if it does
 */
public record TableEntry(
        SchemaTableName name,
        String location,
        boolean managed,
        Optional<Registration> registration,
        Optional<String> view)
        implements Relation {
    public TableEntry(SchemaTableName name, String location, boolean managed, Optional<Registration> registration) {
        this(name, location, managed, registration, Optional.empty());
    }

    public TableEntry(SchemaTableName name, String location, boolean managed) {
        this(name, location, managed, Optional.empty());
    }

    /** An entry that leads to no files. All that can be done with it is to drop it. */
    public static TableEntry withoutLocation(SchemaTableName name) {
        return new TableEntry(name, "", false);
    }

    /** Whether the catalog deletes the files after a drop, in its own time. Nobody else may move or delete them then. */
    public boolean catalogDeletesFiles() {
        return managed && registration.isPresent();
    }

    public boolean hasLocation() {
        return !location.isEmpty();
    }

    public TableEntry withView(Optional<String> definition) {
        return new TableEntry(name, location, managed, registration, definition);
    }
}
