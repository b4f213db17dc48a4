package dev.sluice.log.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.sluice.cache.read.AccessScope;
import dev.sluice.cache.read.CacheView;
import dev.sluice.cache.read.ReadPermits;
import dev.sluice.log.storage.FileIds;
import dev.sluice.log.storage.TableCache;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.testing.MemoryStore;
import dev.sluice.log.testing.TestingTables;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoOutputFile;
import java.nio.file.FileAlreadyExistsException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

final class TestStoreGuard {
    /** A table as a user of a security mapping reaches it, on a store that takes only the requests of a probe. */
    private static TableStorage storage(String location, String user, boolean honoursConditions) {
        Set<Object> files = new HashSet<>();
        TrinoFileSystem store = Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> {
            if (!method.getName().equals("newOutputFile")) {
                return null;
            }
            return Reflection.newProxy(TrinoOutputFile.class, (_, _, _) -> {
                if (!files.add(arguments[0]) && honoursConditions) {
                    throw new FileAlreadyExistsException(arguments[0].toString());
                }
                return null;
            });
        });
        CacheView view =
                new CacheView(Optional.empty(), Optional.of(new ReadPermits(AccessScope.of(List.of(user)))), false);
        return new TableStorage(
                store,
                Location.of(location),
                Optional.empty(),
                FileIds.random(),
                new TableCache(view, false, Optional.empty()));
    }

    @Test
    void aSecurityMappingMayLeadEachUserAndTableToAnotherStore() {
        StoreGuard guard = new StoreGuard(true);
        new FolderLog(storage("s3://bucket/a", "ann", true), guard).checkWritable();
        for (TableStorage elsewhere :
                List.of(storage("s3://bucket/a", "bob", false), storage("s3://bucket/b", "ann", false))) {
            assertThatThrownBy(() -> new FolderLog(elsewhere, guard).checkWritable())
                    .hasMessageContaining("ignores conditional writes");
        }
        // What has passed is not tested again.
        new FolderLog(storage("s3://bucket/a", "ann", false), guard).checkWritable();
    }

    @Test
    void aSchemeThatASettingMakesUnsafeIsRefusedWithTheReason() {
        StoreGuard guard = new StoreGuard(true, Map.of("hdfs", "site.xml sets fs.hdfs.impl"));
        assertThatThrownBy(() -> new FolderLog(storage("hdfs://node/a", "ann", true), guard).checkWritable())
                .hasMessage("Cannot write to hdfs://node/a: site.xml sets fs.hdfs.impl");
        new FolderLog(storage("s3://bucket/a", "ann", true), guard).checkWritable();
    }

    @Test
    void aLiveLockThatAListingPassesStopsCommitsToItsTable() {
        MemoryStore store = new MemoryStore();
        StoreGuard guard = new StoreGuard(true);
        TableStorage storage = store.table("t").storage();
        store.clock().set(Instant.now());
        store.write(storage.logFile("_sb_lock/00000000000000000000.json.sb-lock_1"), "{}".getBytes(UTF_8));

        TableLog log = new FolderLog(storage, guard);
        assertThat(log.exists()).isFalse();
        assertThatThrownBy(() -> log.commit(0, TestingTables.text()))
                .hasMessageContaining("commits to this table by lock files");
        assertThat(log.exists()).isFalse();
        new FolderLog(store.table("other").storage(), guard).checkWritable();
    }
}
