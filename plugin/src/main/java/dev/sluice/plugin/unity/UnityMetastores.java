package dev.sluice.plugin.unity;

import com.google.inject.Inject;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.MetastoreFactory;
import dev.sluice.plugin.unity.api.NamesApi;
import dev.sluice.plugin.unity.credentials.VendedCredentials;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.ConnectorIdentity;

/** What the metastores of all transactions share. */
record UnityMetastores(
        NamesApi api,
        Directory directory,
        UnityTables tables,
        UnityViews views,
        ExternalDefinitions definitions,
        VendedCredentials credentials,
        Snapshots snapshots)
        implements MetastoreFactory {
    @Inject
    UnityMetastores {}

    @Override
    public Metastore create(ConnectorIdentity identity) {
        return new UnityMetastore(this, identity);
    }

    /** No entry outlives a transaction anyway. */
    @Override
    public Metastore createFresh(ConnectorIdentity identity) {
        return create(identity);
    }

    @Override
    public void flushCache() {
        directory.forgetAll();
        credentials.forgetAll();
    }

    @Override
    public void flushCache(SchemaTableName table) {
        directory.forget(table.getSchemaName());
        credentials.forget(table);
    }
}
