package dev.sluice.plugin.optimize;

import com.google.inject.Inject;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;

/** Bounds the rewrites that run on a node. Trino starts several splits for each core, and a writer needs far more memory than a reader. */
final class RewritePlaces {
    private final SequencedSet<CompletableFuture<Void>> waiting = new LinkedHashSet<>();
    private int free;

    @Inject
    RewritePlaces(OptimizeConfig config) {
        this.free = config.getMaxRewriters();
    }

    /** Completes once the caller has a place. */
    synchronized CompletableFuture<Void> acquire() {
        if (free > 0) {
            free--;
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<Void> turn = new CompletableFuture<>();
        waiting.add(turn);
        return turn;
    }

    /** Gives up a place, or the wait for one. */
    void release(CompletableFuture<Void> place) {
        successor(place).ifPresent(next -> next.complete(null));
    }

    private synchronized Optional<CompletableFuture<Void>> successor(CompletableFuture<Void> place) {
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
