package dev.sluice.benchmark.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

final class TestPairs {
    @Test
    void aMachineThatChangesSpeedDoesNotHideASlowdown() {
        Pairs pairs = new Pairs(runs(1.1, 2.2, 1.1, 4.4, 1.1, 3.3), runs(1, 2, 1, 4, 1, 3));
        assertThat(pairs.ratio()).isCloseTo(1 / 1.1, within(1e-9));
        assertThat(pairs.isSettled()).isTrue();
    }

    @Test
    void fewOrScatteredPairsSettleNothing() {
        assertThat(new Pairs(runs(1, 1), runs(2, 2)).isSettled()).isFalse();
        assertThat(new Pairs(runs(1, 2, 1, 2, 1, 2), runs(2, 1, 2, 1, 2, 1)).isSettled())
                .isFalse();
    }

    private static List<Run> runs(double... seconds) {
        return DoubleStream.of(seconds)
                .mapToObj(time -> new Run("client", List.of(), time, 0))
                .toList();
    }
}
