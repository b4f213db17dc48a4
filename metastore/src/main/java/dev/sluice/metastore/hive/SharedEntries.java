package dev.sluice.metastore.hive;

import com.google.common.collect.MapMaker;
import com.google.common.util.concurrent.Striped;
import io.trino.metastore.cache.CachingHiveMetastore;
import io.trino.plugin.hive.metastore.glue.GlueCache;
import io.trino.spi.connector.SchemaTableName;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;

/** What the transactions of a catalog share: the caches of entries, and the turns at changing one. */
final class SharedEntries {
    private final Optional<GlueCache> glueCache;
    // With impersonation each user has a cache, and the client factory does not list them.
    private final Set<CachingHiveMetastore> caches =
            Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());
    private final Striped<Lock> locks = Striped.lazyWeakLock(1024);

    SharedEntries(Optional<GlueCache> glueCache) {
        this.glueCache = glueCache;
    }

    void add(CachingHiveMetastore cache) {
        caches.add(cache);
    }

    void forgetAll() {
        caches.forEach(CachingHiveMetastore::flushCache);
        glueCache.ifPresent(GlueCache::flushCache);
    }

    void forget(SchemaTableName table) {
        caches.forEach(cache -> cache.invalidateTable(table.getSchemaName(), table.getTableName()));
        glueCache.ifPresent(cache -> {
            cache.invalidateTable(table.getSchemaName(), table.getTableName(), true);
            cache.invalidateTables(table.getSchemaName());
        });
    }

    /** Only Glue can change an entry on condition that it is still the one that was read. */
    void exclusively(SchemaTableName table, Runnable change) {
        Lock lock = locks.get(table);
        lock.lock();
        try {
            change.run();
        } finally {
            lock.unlock();
        }
    }
}
