package dev.sluice.metastore;

import io.trino.spi.connector.SchemaTableName;
import java.util.Map;
import java.util.UUID;

/**
 * Texts about a schema's dropped tables that the metastore itself holds. They are not among the schema's relations, no
 * statement can write one, and the schema cannot be dropped while it has any.
 */
public interface DropNotes {
    /** By the entries that hold them. */
    Map<SchemaTableName, String> readAll();

    /** Replaces the key's earlier text. */
    void write(UUID key, String text, String owner, String queryId);

    void remove(UUID key);
}
