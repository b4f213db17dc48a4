package dev.sluice.optimizeprocedure.dropped;

import io.trino.spi.connector.SchemaTableName;

/**
 * A managed table that has lost its name and still has its files.
 *
 * @param id the id in its log, or a random one if that could not be read
 * @param purging whether some of its files may be gone already
 */
public record DroppedTable(
        SchemaTableName name,
        String location,
        String id,
        String user,
        long droppedMillis,
        long keptUntilMillis,
        boolean purging) {
    public DroppedTable asPurging() {
        return new DroppedTable(name, location, id, user, droppedMillis, keptUntilMillis, true);
    }

    public DroppedTable inSchema(String schema) {
        return new DroppedTable(
                new SchemaTableName(schema, name.getTableName()),
                location,
                id,
                user,
                droppedMillis,
                keptUntilMillis,
                purging);
    }
}
