package dev.sluice.optimizeprocedure.handshake;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import io.trino.spi.connector.SchemaTableName;

/**
 * A shallow clone, as the tables whose files it names know it.
 *
 * @param schema with {@code table}, its name when it was made
 * @param uri its folder, as {@link TableFolder#uri} spells it
 */
public record CloneIdentity(String schema, String table, String uri, String tableId) {
    public static CloneIdentity of(SchemaTableName name, Snapshot clone) {
        return new CloneIdentity(
                name.getSchemaName(),
                name.getTableName(),
                TableFolder.of(clone).uri(),
                clone.header().metadata().id());
    }

    SchemaTableName name() {
        return new SchemaTableName(schema, table);
    }
}
