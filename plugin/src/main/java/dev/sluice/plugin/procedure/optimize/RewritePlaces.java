package dev.sluice.plugin.procedure.optimize;

import com.google.common.base.Ticker;
import com.google.inject.Inject;
import dev.sluice.plugin.config.OptimizeConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Bounds the rewrites that run on a node. Trino starts several splits for each core, and a writer needs far more memory
 * than a reader. Statements share the places, and one that stalls does not hold up the others.
 */
final class RewritePlaces {
    /** A rewrite stands still when its storage hangs, or when Trino has blocked its statement. */
    static final Duration STALL = Duration.ofSeconds(30);

    private final int count;
    private final Ticker ticker;
    private final List<Place> waiting = new ArrayList<>();
    private final List<Place> running = new ArrayList<>();

    static final class Place {
        private final String queryId;
        private final CompletableFuture<Void> turn = new CompletableFuture<>();
        private long activeNanos;

        private Place(String queryId) {
            this.queryId = queryId;
        }

        /** Completes once the holder may start. */
        CompletableFuture<Void> turn() {
            return turn;
        }
    }

    @Inject
    RewritePlaces(OptimizeConfig config) {
        this(config.getMaxRewriters(), Ticker.systemTicker());
    }

    RewritePlaces(int count, Ticker ticker) {
        this.count = count;
        this.ticker = ticker;
    }

    Place acquire(String queryId) {
        Place place = new Place(queryId);
        synchronized (this) {
            waiting.add(place);
        }
        admit();
        return place;
    }

    /** Whether the holder may take a step. One that waits must ask now and then, for a stall to be noticed. */
    boolean mayStep(Place place) {
        if (!place.turn.isDone()) {
            admit();
        }
        synchronized (this) {
            place.activeNanos = ticker.read();
        }
        return place.turn.isDone();
    }

    /** Gives up a place, or the wait for one. */
    void release(Place place) {
        synchronized (this) {
            waiting.remove(place);
            running.remove(place);
        }
        admit();
    }

    private void admit() {
        for (Optional<Place> next = next(); next.isPresent(); next = next()) {
            next.get().turn.complete(null);
        }
    }

    /** A stalled rewrite counts only against its own statement. The statement with the fewest places goes first. */
    private synchronized Optional<Place> next() {
        long now = ticker.read();
        Optional<Place> next = waiting.stream()
                .filter(place -> running.stream()
                                .filter(other -> other.queryId.equals(place.queryId)
                                        || now - other.activeNanos < STALL.toNanos())
                                .count()
                        < count)
                .min(Comparator.comparingLong(place -> running.stream()
                        .filter(other -> other.queryId.equals(place.queryId))
                        .count()));
        next.ifPresent(place -> {
            waiting.remove(place);
            running.add(place);
            place.activeNanos = now;
        });
        return next;
    }
}
