package dev.sluice.plugin.procedure.optimize;

import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.testing.TestingTicker;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class TestRewritePlaces {
    private final TestingTicker ticker = new TestingTicker();
    private final RewritePlaces places = new RewritePlaces(2, ticker);

    private List<RewritePlaces.Place> acquire(String queryId, int count) {
        return IntStream.range(0, count).mapToObj(_ -> places.acquire(queryId)).toList();
    }

    private List<Boolean> mayStep(List<RewritePlaces.Place> asking) {
        return asking.stream().map(places::mayStep).toList();
    }

    @Test
    void aSmallStatementDoesNotWaitForAllOfALargeOne() {
        List<RewritePlaces.Place> large = acquire("large", 4);
        RewritePlaces.Place small = places.acquire("small");
        assertThat(mayStep(large)).containsExactly(true, true, false, false);
        places.release(large.get(3));
        assertThat(small.turn()).isNotDone();

        places.release(large.get(0));
        assertThat(small.turn()).isDone();
        assertThat(large.get(2).turn()).isNotDone();
        places.release(small);
        assertThat(large.get(2).turn()).isDone();
    }

    @Test
    void stalledRewritesHoldUpOnlyTheirOwnStatement() {
        List<RewritePlaces.Place> stalling = acquire("stalling", 3);
        List<RewritePlaces.Place> other = acquire("other", 3);
        ticker.increment(RewritePlaces.STALL.toSeconds() - 1, TimeUnit.SECONDS);
        assertThat(places.mayStep(stalling.get(0))).isTrue();
        assertThat(mayStep(other)).containsExactly(false, false, false);

        ticker.increment(1, TimeUnit.SECONDS);
        assertThat(mayStep(other)).containsExactly(true, false, false);
        ticker.increment(RewritePlaces.STALL.toSeconds() - 1, TimeUnit.SECONDS);
        assertThat(mayStep(other)).containsExactly(true, true, false);
        assertThat(places.mayStep(stalling.get(2))).isFalse();
    }
}
