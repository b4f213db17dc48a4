package dev.sluice.plugin.optimize;

import com.google.inject.Inject;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Bounds the rewrites that run on a node. Trino starts several splits for each core, and a writer needs far more memory than a reader. */
final class RewritePlaces {
    private final Deque<Place> waiting = new ArrayDeque<>();
    private int free;

    /** Its turn completes once the holder may start. */
    record Place(CompletableFuture<Void> turn) {}

    @Inject
    RewritePlaces(OptimizeConfig config) {
        this.free = config.getMaxRewriters();
    }

    synchronized Place acquire() {
        if (free > 0) {
            free--;
            return new Place(CompletableFuture.completedFuture(null));
        }
        Place place = new Place(new CompletableFuture<>());
        waiting.add(place);
        return place;
    }

    /** Gives up a place, or the wait for one. */
    void release(Place place) {
        successor(place).ifPresent(next -> next.turn().complete(null));
    }

    private synchronized Optional<Place> successor(Place place) {
        if (waiting.remove(place)) {
            return Optional.empty();
        }
        if (waiting.isEmpty()) {
            free++;
            return Optional.empty();
        }
        return Optional.of(waiting.removeFirst());
    }
}
