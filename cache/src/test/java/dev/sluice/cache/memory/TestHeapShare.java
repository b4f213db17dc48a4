package dev.sluice.cache.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cache.range.FileKey;
import dev.sluice.cache.range.Lifetime;
import java.time.Duration;
import java.time.InstantSource;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class TestHeapShare {
    @Test
    void catalogsDivideOneShare() {
        Lifetime lifetime = new Lifetime(Duration.ofDays(1), InstantSource.system());
        HeapShare share = new HeapShare(100_000);
        MemoryTier first = new MemoryTier(0, lifetime);
        MemoryTier second = new MemoryTier(0, lifetime);
        share.join(first);
        IntStream.range(0, 9)
                .forEach(part ->
                        first.put(FileKey.of("a"), part, new MemoryTier.Entry("value", 10_000, lifetime.now())));
        assertThat(first.statistics().entries()).isEqualTo(9);

        share.join(second);
        assertThat(first.statistics().sizeBytes()).isBetween(1L, 50_000L);
        share.leave(first);
        assertThat(second.statistics().maxSizeBytes()).isEqualTo(100_000);
    }
}
