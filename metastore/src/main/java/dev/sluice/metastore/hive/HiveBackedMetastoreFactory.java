package dev.sluice.metastore.hive;

import com.google.inject.Inject;
import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.MetastoreFactory;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.metastore.cache.CachingHiveMetastore;
import io.trino.plugin.hive.metastore.glue.GlueCache;
import io.trino.spi.NodeVersion;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.ConnectorIdentity;
import java.util.Optional;

public final class HiveBackedMetastoreFactory implements MetastoreFactory {
    private final HiveMetastoreFactory clients;
    private final Dialect dialect;
    private final TrinoFileSystemFactory fileSystems;
    private final NodeVersion version;
    private final SharedEntries shared;
    private final long transactionCacheSize;

    @Inject
    public HiveBackedMetastoreFactory(
            HiveMetastoreFactory clients,
            Dialect dialect,
            TrinoFileSystemFactory fileSystems,
            NodeVersion version,
            Optional<GlueCache> glueCache,
            TransactionCacheConfig config) {
        this.clients = clients;
        this.dialect = dialect;
        this.fileSystems = fileSystems;
        this.version = version;
        this.shared = new SharedEntries(glueCache);
        this.transactionCacheSize = config.getMaximumSize();
    }

    @Override
    public Metastore create(ConnectorIdentity identity) {
        HiveMetastore client = clients.createMetastore(Optional.of(identity));
        if (client instanceof CachingHiveMetastore cache) {
            shared.add(cache);
        }
        return new HiveBackedMetastore(
                CachingHiveMetastore.createPerTransactionCache(client, transactionCacheSize),
                shared,
                dialect,
                fileSystems.create(identity),
                version);
    }

    @Override
    public void flushCache() {
        shared.forgetAll();
    }

    @Override
    public void flushCache(SchemaTableName table) {
        shared.forget(table);
    }
}
