package dev.sluice.log.table;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.sluice.cache.read.AccessScope;
import dev.sluice.cache.read.CacheView;
import dev.sluice.cache.read.ReadPermits;
import dev.sluice.log.storage.FileIds;
import dev.sluice.log.storage.TableCache;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoOutputFile;
import java.nio.file.FileAlreadyExistsException;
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
        guard.check(storage("s3://bucket/a", "ann", true));
        for (TableStorage elsewhere :
                List.of(storage("s3://bucket/a", "bob", false), storage("s3://bucket/b", "ann", false))) {
            assertThatThrownBy(() -> guard.check(elsewhere)).hasMessageContaining("ignores conditional writes");
        }
        // What has passed is not tested again.
        guard.check(storage("s3://bucket/a", "ann", false));
    }

    @Test
    void aSchemeThatASettingMakesUnsafeIsRefusedWithTheReason() {
        StoreGuard guard = new StoreGuard(true, Map.of("hdfs", "site.xml sets fs.hdfs.impl"));
        assertThatThrownBy(() -> guard.check(storage("hdfs://node/a", "ann", true)))
                .hasMessage("Cannot write to hdfs://node/a: site.xml sets fs.hdfs.impl");
        guard.check(storage("s3://bucket/a", "ann", true));
    }
}
