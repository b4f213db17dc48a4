package dev.sluice.plugin.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

final class TestCachedChanges {
    @Test
    void theFeedSharesTheCacheWithScans() {
        Set<String> read = ConcurrentHashMap.newKeySet();
        Lake writer = Lake.create();
        Lake lake = writer.reopen(Caches.on(Caches.newDirectory()), Caches.watched(file -> {
            if (!file.path().contains("_delta_log")) {
                read.add(file.path());
            }
        }));
        writer.run("CREATE TABLE t WITH (change_data_feed_enabled = true) AS SELECT * FROM (VALUES 1, 2) v(x)");
        assertThat(lake.count("SELECT sum(x) FROM t")).isEqualTo(3);
        Caches.awaitFills(lake);
        writer.run("UPDATE t SET x = 3 WHERE x = 2");

        String feed = "SELECT x, _change_type FROM TABLE(system.table_changes('s', 't'))";
        String changes = "VALUES (1, 'insert'), (2, 'insert'), (2, 'update_preimage'), (3, 'update_postimage')";
        read.clear();
        lake.assertRows(feed, changes);
        assertThat(read).isNotEmpty().allMatch(path -> path.contains("_change_data"));

        Caches.awaitFills(lake);
        read.clear();
        lake.assertRows(feed, changes);
        assertThat(read).isEmpty();

        lake.with("cache_enabled", "false").assertRows(feed, changes);
        assertThat(read).anyMatch(path -> !path.contains("_change_data"));
    }
}
