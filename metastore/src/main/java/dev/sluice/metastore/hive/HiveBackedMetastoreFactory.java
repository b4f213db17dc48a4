package dev.sluice.metastore.hive;

import com.google.inject.Inject;
import dev.sluice.metastore.DropNotes;
import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.MetastoreFactory;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.metastore.RawHiveMetastoreFactory;
import io.trino.metastore.cache.CachingHiveMetastore;
import io.trino.plugin.hive.metastore.glue.GlueCache;
import io.trino.spi.NodeVersion;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.ConnectorIdentity;
import java.util.Optional;

public final class HiveBackedMetastoreFactory implements MetastoreFactory {
    private final HiveMetastoreFactory clients;
    private final HiveMetastoreFactory rawClients;
    private final Optional<GlueCache> glueCache;
    private final Dialect dialect;
    private final TrinoFileSystemFactory fileSystems;
    private final NodeVersion version;
    private final SharedEntries shared;
    private final long transactionCacheSize;

    @Inject
    public HiveBackedMetastoreFactory(
            HiveMetastoreFactory clients,
            @RawHiveMetastoreFactory HiveMetastoreFactory rawClients,
            Dialect dialect,
            TrinoFileSystemFactory fileSystems,
            NodeVersion version,
            Optional<GlueCache> glueCache,
            TransactionCacheConfig config) {
        this.clients = clients;
        this.rawClients = rawClients;
        this.glueCache = glueCache;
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
        return forTransaction(client, identity, Optional.empty());
    }

    @Override
    public Metastore createFresh(ConnectorIdentity identity) {
        return fresh(identity);
    }

    @Override
    public Optional<DropNotes> dropNotes(ConnectorIdentity identity, String schema) {
        return Optional.of(fresh(identity).dropNotes(schema));
    }

    private HiveBackedMetastore fresh(ConnectorIdentity identity) {
        return forTransaction(rawClients.createMetastore(Optional.of(identity)), identity, glueCache);
    }

    private HiveBackedMetastore forTransaction(
            HiveMetastore client, ConnectorIdentity identity, Optional<GlueCache> distrusted) {
        return new HiveBackedMetastore(
                CachingHiveMetastore.createPerTransactionCache(client, transactionCacheSize),
                shared,
                dialect,
                fileSystems.create(identity),
                version,
                distrusted);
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
