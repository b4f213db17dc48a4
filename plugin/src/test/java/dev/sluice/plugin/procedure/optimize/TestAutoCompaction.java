package dev.sluice.plugin.procedure.optimize;

import static dev.sluice.plugin.procedure.optimize.Subject.numbers;
import static dev.sluice.plugin.procedure.optimize.Subject.scattered;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.sluice.plugin.testing.Lake;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

final class TestAutoCompaction {
    private static final ImmutableMap<String, String> THREE_FILES =
            ImmutableMap.of("delta.auto-compaction.min-files", "3");

    @Test
    void packsOnlyThePartitionsThatWereWrittenAndOnlySoMuch() {
        Subject t = Subject.create(
                Lake.create(ImmutableMap.<String, String>builder()
                        .putAll(THREE_FILES)
                        .put("delta.auto-compaction.max-size", "4kB")
                        .buildOrThrow()),
                "(n bigint, p varchar) WITH (partitioned_by = ARRAY['p'], sorted_by = ARRAY['n DESC'])");
        t.lake().run("INSERT INTO t VALUES (1, 'written'), (1, 'idle')");
        t.lake().run("INSERT INTO t VALUES (2, 'written'), (2, 'idle')");
        t.lake()
                .run("INSERT INTO t SELECT %s, 'written' FROM %s UNION ALL VALUES (3, 'idle')"
                        .formatted(scattered(1, 1 << 30), numbers(5000)));
        t.lake().run("ALTER TABLE t SET PROPERTIES auto_compact = true");

        t.lake().run("INSERT INTO t VALUES (3, 'written'), (1, 'new')");

        assertEventually(() -> assertThat(t.version()).isEqualTo(6));
        assertThat(t.log()
                        .action(6, "commitInfo")
                        .at("/operationParameters/auto")
                        .asText())
                .isEqualTo("true");
        assertThat(t.last("remove")).hasSize(3);
        assertThat(t.byFile("n")).hasSize(6).contains(List.of(3L, 2L, 1L));
    }

    @Test
    void aCatalogThatShutsDownTakesItsFilesBack() throws InterruptedException {
        CountDownLatch writing = new CountDownLatch(1);
        AtomicReference<Thread> stopper = new AtomicReference<>();
        Subject other = Subject.create("WITH (auto_compact = true) AS SELECT 1 AS n");
        other.lake().run("INSERT INTO t VALUES 2");
        Subject t = other.beforeEachNewFile(THREE_FILES, () -> {
            if (isBackground()) {
                writing.countDown();
                assertEventually(() -> assertThat(stopper.get().getState()).isEqualTo(Thread.State.WAITING));
            }
        });
        stopper.set(new Thread(
                t.lake().trino().getCoordinator().getConnector(t.lake().catalog())::shutdown));
        t.lake().run("INSERT INTO t VALUES 3");
        assertThat(writing.await(30, TimeUnit.SECONDS)).isTrue();

        stopper.get().start();
        stopper.get().join();
        other.lake().run("DROP CATALOG " + t.lake().catalog());

        assertThat(other.files()).hasSize(3);
        assertThat(other.version()).isEqualTo(2);
    }

    /** The catalog's own threads create files only in the background. */
    private static boolean isBackground() {
        return Thread.currentThread().getName().startsWith("sluice-");
    }

    @Test
    void aFailureIsCountedAndTheNextWriteTriesAgain() throws JMException {
        AtomicBoolean broken = new AtomicBoolean(true);
        Subject t = Subject.create("WITH (auto_compact = true) AS SELECT 1 AS n")
                .beforeEachNewFile(THREE_FILES, () -> {
                    if (broken.get() && isBackground()) {
                        throw new UncheckedIOException(new IOException("The disk is full"));
                    }
                });
        MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
        ObjectName counts = Iterables.getOnlyElement(beans.queryNames(
                new ObjectName("sluice.optimize:type=AutoCompaction,name=%s,*"
                        .formatted(t.lake().catalog())),
                null));
        t.lake().run("INSERT INTO t VALUES 2");
        t.lake().run("INSERT INTO t VALUES 3");
        assertEventually(
                () -> assertThat((long) beans.getAttribute(counts, "Failed")).isPositive());

        broken.set(false);
        t.lake().run("INSERT INTO t VALUES 4");

        assertEventually(
                () -> assertThat((long) beans.getAttribute(counts, "Committed")).isOne());
        assertThat(t.byFile("n")).flatMap(file -> file).containsExactlyInAnyOrder(1L, 2L, 3L, 4L);
    }
}
