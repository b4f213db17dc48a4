package dev.sluice.plugin.monitor;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_VERSION_NOT_FOUND;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.connector.FixedSplitSource;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TestOperation {
    @Test
    void workIsCountedAndTraced() throws JMException {
        Lake lake = Lake.create();
        lake.run(
                "CREATE TABLE t WITH (partitioned_by = ARRAY['p'], checkpoint_interval = 1) AS SELECT * FROM (VALUES (1, 1), (2, 2), (3, 3)) t(x, p)");
        lake.run("INSERT INTO t SELECT x + 1, p FROM t WHERE p = 1");

        assertEventually(() -> {
            Map<String, SpanData> spans = lake.trino().getSpans().stream()
                    .filter(span -> span.getName().startsWith("sluice.")
                            && lake.catalog().equals(span.getAttributes().get(AttributeKey.stringKey("trino.catalog"))))
                    .collect(Collectors.toMap(SpanData::getName, span -> span, (first, _) -> first));
            assertThat(spans).containsKeys("sluice.snapshot", "sluice.prune", "sluice.commit", "sluice.background");
            assertThat(Stream.of("sluice.snapshot", "sluice.prune", "sluice.commit"))
                    .allMatch(name -> spans.get(name).getParentSpanContext().isValid());
            assertThat(spans.get("sluice.commit").getAttributes().get(AttributeKey.stringKey("sluice.operation")))
                    .isEqualTo("WRITE");
            assertThat(spans.get("sluice.prune").getAttributes().get(AttributeKey.longKey("sluice.filesSelected")))
                    .isEqualTo(1);
        });
        lake.assertFails("SELECT * FROM t FOR VERSION AS OF 9", SLUICE_VERSION_NOT_FOUND, "9");

        Map<String, Object> figures = new HashMap<>();
        Map<String, Long> expected = Map.of(
                "Commits.Completed",
                2L,
                "Commits.Failed",
                0L,
                "Commits.Running",
                0L,
                "CommitConflicts",
                0L,
                "Snapshots.Failed",
                1L,
                "Pruning.Completed",
                1L,
                "FilesConsidered",
                3L,
                "FilesSelected",
                1L);
        ObjectName bean = new ObjectName("sluice.monitor:type=Monitor,name=" + lake.catalog());
        for (String name : expected.keySet()) {
            figures.put(name, ManagementFactory.getPlatformMBeanServer().getAttribute(bean, name));
        }
        assertThat(figures).isEqualTo(expected);
        assertEventually(() -> assertThat(
                        (Long) ManagementFactory.getPlatformMBeanServer().getAttribute(bean, "Background.Completed"))
                .isPositive());
    }

    @Test
    void splitsComeNoFasterThanTheRate() {
        List<Runnable> heldBack = new CopyOnWriteArrayList<>();
        ConnectorSplit split = new ConnectorSplit() {};
        try (ConnectorSplitSource source =
                new ThrottledSplitSource(new FixedSplitSource(Collections.nCopies(5, split)), 4, heldBack::add)) {
            long start = System.nanoTime();
            CompletableFuture<List<ConnectorSplit>> batch = source.getNextBatch(100, DynamicFilterSnapshot.EMPTY);
            assertEventually(() -> assertThat(heldBack).hasSize(1));
            assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(TimeUnit.SECONDS.toNanos(1));
            heldBack.getFirst().run();
            assertThat(batch.join()).hasSize(4);
        }
    }

    @Test
    void shutdownEndsItsWorkAndLeavesNothing(@TempDir Path cache) throws JMException {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Lake lake = Lake.create(Map.of(
                "fs.cache.enabled",
                "true",
                "fs.cache.directories",
                cache.toString(),
                "fs.cache.max-sizes",
                "64MB",
                "delta.metastore.store-table-metadata",
                "true",
                "delta.metastore.store-table-metadata-interval",
                "1h",
                "hive.metastore-cache-ttl",
                "1h"));
        lake.run("CREATE TABLE t WITH (checkpoint_interval = 1) AS SELECT 1 AS x");
        Path folder = lake.folder("t");
        lake.run("INSERT INTO t TABLE t");
        ObjectName beans = new ObjectName("*:name=%s,*".formatted(lake.catalog()));
        assertThat(threadsOf(lake, before)).isNotEmpty();
        assertThat(ManagementFactory.getPlatformMBeanServer().queryNames(beans, null))
                .isNotEmpty();

        lake.shutDown();
        assertThat(folder.resolve("_delta_log/00000000000000000001.checkpoint.parquet"))
                .exists();
        assertThat(ManagementFactory.getPlatformMBeanServer().queryNames(beans, null))
                .isEmpty();
        assertEventually(() -> assertThat(threadsOf(lake, before)).isEmpty());
    }

    private static List<String> threadsOf(Lake lake, Set<Thread> before) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread))
                .map(Thread::getName)
                .filter(name -> name.contains("-" + lake.catalog() + "-") || name.startsWith("sluice-cache-"))
                .toList();
    }
}
