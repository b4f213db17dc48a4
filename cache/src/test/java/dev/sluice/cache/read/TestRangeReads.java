package dev.sluice.cache.read;

import static dev.sluice.cache.read.Node.PAGE;
import static io.airlift.slice.Slices.wrappedBuffer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.cache.range.ByteRange;
import io.airlift.slice.Slice;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TestRangeReads {
    private final Node node;
    private final Store store;

    TestRangeReads(@TempDir Path root) {
        node = new Node(root);
        store = node.store;
        node.restart();
    }

    @AfterEach
    void stop() {
        node.close();
    }

    @Test
    void fetchesOnlyWhatIsMissingAndMergesNeighbours() throws IOException {
        Slice content = store.create("a", 20 * PAGE);
        CachedFile file = node.open("a");
        List<ByteRange> ranges =
                List.of(new ByteRange(10L * PAGE, 5), new ByteRange(10, 2 * PAGE), new ByteRange(2L * PAGE + 100, 50));
        List<PendingRead> reads = file.start(ranges, 100);
        for (int index = 0; index < ranges.size(); index++) {
            assertThat(reads.get(index).get())
                    .isEqualTo(new ByteRange(0, content.length()).slice(content, ranges.get(index)));
        }
        assertThat(store.drain()).containsExactlyInAnyOrder(ByteRange.between(10, 2L * PAGE + 150), ranges.getFirst());
        node.cache.sweep();
        assertThat(node.bytesOnDisk()).isBetween(2L * PAGE + 55, 2L * PAGE + 100);

        node.restart();
        assertThat(node.open("a").read(0, 2 * PAGE + 120)).isEqualTo(content.slice(0, 2 * PAGE + 120));
        assertThat(store.drain()).containsExactlyInAnyOrder(new ByteRange(0, 10), new ByteRange(2L * PAGE + 10, 90));
        assertThat(node.view().open(store.file("a"), "2").hasCachedBytes()).isFalse();
    }

    @Test
    void concurrentMissesShareADownloadButNotItsFailure() throws Exception {
        Slice content = store.create("a", 4 * PAGE);
        CountDownLatch release = new CountDownLatch(1);
        List<ByteRange> half = List.of(new ByteRange(0, 2 * PAGE));
        PendingRead first = node.view()
                .open(store.file("a", release::await), "1")
                .start(half, 0)
                .getFirst();
        PendingRead second =
                node.open("a").start(List.of(new ByteRange(7, PAGE)), 0).getFirst();
        release.countDown();
        assertThat(second.get()).isEqualTo(content.slice(7, PAGE));
        assertThat(first.get()).isEqualTo(content.slice(0, 2 * PAGE));
        assertThat(store.drain()).isEqualTo(half);

        CountDownLatch fail = new CountDownLatch(1);
        List<ByteRange> rest = List.of(new ByteRange(2L * PAGE, PAGE));
        TrinoInputFile failing = store.file("a", () -> {
            fail.await();
            throw new IOException("token expired");
        });
        PendingRead refused = node.view().open(failing, "1").start(rest, 0).getFirst();
        PendingRead waiting = node.open("a").start(rest, 0).getFirst();
        fail.countDown();
        assertThatThrownBy(refused::get).isInstanceOf(IOException.class).hasMessage("token expired");
        assertThat(waiting.get()).isEqualTo(content.slice(2 * PAGE, PAGE));
    }

    @Test
    void randomReadsUnderEvictionGetTheRightBytesWithinTheCap() throws Exception {
        node.capacity = 6L * PAGE;
        node.directories =
                List.of(node.directories.getFirst(), node.directories.getFirst().resolveSibling("second"));
        node.restart();
        Slice content = store.create("a", 40 * PAGE + 17);
        AtomicLong mostInUse = new AtomicLong();
        node.afterWrite =
                () -> mostInUse.accumulateAndGet(node.cache.diskStatistics().sizeBytes(), Math::max);
        try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
            List<Future<Void>> readers = threads.invokeAll(IntStream.range(0, 4)
                    .<Callable<Void>>mapToObj(seed -> () -> {
                        Random random = new Random(seed);
                        for (int round = 0; round < 200; round++) {
                            int start = random.nextInt(content.length());
                            int length = random.nextInt(
                                    Math.min(content.length() - start, random.nextBoolean() ? 100 : 3 * PAGE) + 1);
                            assertThat(node.open("a").read(start, length).equals(content.slice(start, length)))
                                    .isTrue();
                        }
                        return null;
                    })
                    .toList());
            for (Future<Void> reader : readers) {
                reader.get();
            }
        }
        node.cache.sweep();
        assertThat(mostInUse.get()).isBetween(node.capacity, 2 * node.capacity);
        assertThat(node.bytesOnDisk())
                .isLessThanOrEqualTo(node.cache.diskStatistics().sizeBytes());
        assertThat(node.cache.diskStatistics().evictions()).isPositive();
        assertThat(node.warnings).isEmpty();

        node.afterWrite = () -> {};
        node.capacity = 2L * PAGE;
        node.restart();
        assertThat(node.bytesOnDisk()).isBetween(1L, 2 * node.capacity);
    }

    @Test
    void aHugeScanLeavesTheHotSetAndARewriteLeavesEverything() throws IOException {
        node.capacity = 300L * 4096;
        node.restart();
        Map<String, Slice> hot = new HashMap<>();
        IntStream.range(0, 100).forEach(index -> hot.put("hot" + index, store.create("hot" + index, 4000)));
        for (int round = 0; round < 3; round++) {
            scanAll(hot);
        }
        for (int index = 0; index < 1000; index++) {
            node.scan("cold" + index, store.create("cold" + index, 4000));
        }
        assertThat(scanAll(hot)).isLessThanOrEqualTo(5 * 4000);

        List<Path> before = node.entries();
        Slice content = store.create("rewritten", PAGE);
        CachedFile rewritten = node.view().withoutFills().open(store.file("rewritten"), "1");
        assertThat(rewritten.remember("all", Slice.class, () -> rewritten.read(0, PAGE), Slice::length))
                .isEqualTo(content);
        node.cache.sweep();
        assertThat(node.entries()).containsExactlyInAnyOrderElementsOf(before);
        assertThat(rewritten.isInMemory("all")).isFalse();
    }

    private long scanAll(Map<String, Slice> files) throws IOException {
        long fetched = 0;
        for (Map.Entry<String, Slice> file : files.entrySet()) {
            fetched += node.scan(file.getKey(), file.getValue());
        }
        return fetched;
    }

    @Test
    void bytesAndWhatIsMadeOfThemExpireTogetherHoweverOftenUsed() throws IOException {
        Slice content = store.create("a", PAGE);
        node.scan("a", content);
        node.pass(Node.TTL.minusMinutes(1));
        CachedFile file = node.open("a");
        file.remember("parsed", Slice.class, () -> file.read(0, 10), Slice::length);
        assertThat(node.open("a").find("parsed", Slice.class)).contains(content.slice(0, 10));
        assertThat(node.scan("a", content)).isZero();

        node.pass(Duration.ofSeconds(62));
        node.cache.sweep();
        assertThat(node.entries()).isEmpty();
        assertThat(node.cache.memoryStatistics().entries()).isZero();

        assertThat(node.scan("a", content)).isEqualTo(PAGE);
        node.stop();
        node.pass(Node.TTL);
        node.restart();
        assertThat(node.entries()).isEmpty();
    }

    @Test
    void theMemoryTierKeepsToItsCapAndCanBeCleared() throws IOException {
        node.scan("a", store.create("a", 10));
        CachedFile file = node.open("a");
        IntStream.range(0, 100).forEach(part -> file.keep(part, "value", 100_000));
        file.keep("huge", "value", 5L << 30);
        assertThat(node.cache.memoryStatistics().sizeBytes()).isBetween(500_000L, 1L << 20);
        assertThat(file.isInMemory("huge")).isFalse();
        node.cache.clear();
        assertThat(node.cache.memoryStatistics().sizeBytes()).isZero();
        assertThat(node.entries()).isEmpty();
    }

    @Test
    void aStreamCrossesItsBuffers() throws IOException {
        Slice content = store.create("a", 11 * PAGE + 3);
        try (TrinoInputStream stream = node.open("a").asInputFile().newStream()) {
            assertThat(wrappedBuffer(stream.readAllBytes()).equals(content)).isTrue();
            stream.seek(5);
            assertThat(stream.read()).isEqualTo(content.getUnsignedByte(5));
        }
        assertThat(store.drain()).hasSize(3);
    }
}
