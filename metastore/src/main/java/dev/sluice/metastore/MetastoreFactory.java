package dev.sluice.metastore;

import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.ConnectorIdentity;
import java.util.Optional;

public interface MetastoreFactory {
    /** A metastore for one transaction: it remembers what it has read. */
    Metastore create(ConnectorIdentity identity);

    /** The same, but it reads past the caches that outlive a transaction, and so sees what others have just done. */
    Metastore createFresh(ConnectorIdentity identity);

    /** Read past the caches too. Empty where the files of a dropped table are the metastore's own. Makes no request. */
    default Optional<DropNotes> dropNotes(ConnectorIdentity identity, String schema) {
        return Optional.empty();
    }

    /** Empties the caches that outlive a transaction, for all users. */
    void flushCache();

    void flushCache(SchemaTableName table);
}
