package dev.sluice.producttests;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.server.BuildOutput;
import dev.sluice.server.S3Server;
import dev.sluice.server.TrinoProcess;
import dev.sluice.server.UnityServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Two clusters share only Unity Catalog's own server and its bucket, and each is killed while it writes. */
final class TestManagedTableRace {
    private static final int WRITERS_PER_CLUSTER = 8;
    private static final int APPENDS_PER_STAGE = 16;

    private final AtomicLong lastId = new AtomicLong();
    private final Set<Long> acknowledged = ConcurrentHashMap.newKeySet();

    @Test
    void everyAcknowledgedRowIsThereOnce() throws Exception {
        Path directory = Files.createTempDirectory(BuildOutput.projectRoot().resolve("product-tests/target"), "race-");
        try (S3Server s3 = S3Server.start(directory.resolve("s3"));
                UnityServer unity = UnityServer.start(directory.resolve("unity"), s3);
                TrinoProcess first = launch(unity, directory.resolve("first"));
                TrinoProcess second = launch(unity, directory.resolve("second"))) {
            first.awaitReady();
            second.awaitReady();
            Sql sql = new Sql(first);
            String schema = sql.newSchema("unity");
            String table = schema + ".t";
            sql.update("CREATE TABLE " + table + " (id bigint)");

            Writers doomed = new Writers(first, table);
            Writers lasting = new Writers(second, table);
            doomed.awaitProgress();
            lasting.awaitProgress();
            doomed.kill();
            lasting.awaitProgress();
            lasting.stop();

            first.restart();
            lasting = new Writers(first, table);
            doomed = new Writers(second, table);
            lasting.awaitProgress();
            doomed.awaitProgress();
            doomed.kill();
            lasting.awaitProgress();
            lasting.stop();

            List<Object> ids = sql.column("SELECT id FROM " + table);
            assertThat(ids).doesNotHaveDuplicates().containsAll(acknowledged);
            // Each kill leaves at most one statement of each writer without an answer.
            assertThat(ids).hasSizeLessThanOrEqualTo(acknowledged.size() + 2 * WRITERS_PER_CLUSTER);
            List<Long> versions = LongStream.rangeClosed(0, ids.size()).boxed().toList();
            assertThat(sql.column("SELECT version FROM " + schema + ".\"t$history\" ORDER BY version"))
                    .isEqualTo(versions);

            String file = (String) sql.value("SELECT min(\"$path\") FROM " + table);
            Path log = s3.bucketDirectory()
                    .resolve(file.substring(s3.location("").length()))
                    .resolveSibling("_delta_log");
            // An orderly shutdown finishes the publishing.
            first.stop();
            assertThat(versions)
                    .allSatisfy(version -> assertThat(log.resolve("%020d.json".formatted(version)))
                            .exists());
        }
    }

    private static TrinoProcess launch(UnityServer unity, Path directory) {
        Map<String, String> properties = new HashMap<>(unity.catalogProperties());
        properties.put("connector.name", "sluice");
        return TrinoProcess.builder(directory)
                .plugin(BuildOutput.pluginZip())
                .catalog("unity", properties)
                .launch();
    }

    /** They append until they are told to stop. No statement may fail before their server is killed. */
    private final class Writers {
        private final TrinoProcess server;
        private final Semaphore appends = new Semaphore(0);
        private final List<CompletableFuture<Void>> threads;
        private volatile boolean stopping;
        private volatile boolean killed;

        Writers(TrinoProcess server, String table) {
            this.server = server;
            this.threads = Stream.generate(
                            () -> CompletableFuture.runAsync(() -> append(table), Thread::startVirtualThread))
                    .limit(WRITERS_PER_CLUSTER)
                    .toList();
        }

        private void append(String table) {
            try {
                while (!stopping) {
                    long id = lastId.incrementAndGet();
                    assertThat(new Sql(server).update("INSERT INTO %s VALUES %s".formatted(table, id)))
                            .isEqualTo(1);
                    acknowledged.add(id);
                    appends.release();
                }
            } catch (IllegalStateException e) {
                if (!killed) {
                    throw e;
                }
            }
        }

        void awaitProgress() throws InterruptedException {
            appends.drainPermits();
            boolean hasProgressed = appends.tryAcquire(APPENDS_PER_STAGE, 2, MINUTES);
            threads.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
            assertThat(hasProgressed).as(server::logTail).isTrue();
        }

        /** Does not wait for the threads, whose driver goes on asking for a while. */
        void kill() {
            threads.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
            killed = true;
            server.kill();
            stopping = true;
        }

        void stop() {
            stopping = true;
            threads.forEach(CompletableFuture::join);
        }
    }
}
