package dev.sluice.log.managed;

import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The most that this process has heard of one table. It may lag behind the catalog, so it never says which version is
 * the latest. It spares a request wherever a version is already named, since an accepted commit never changes.
 */
final class KnownState {
    private final Lock publishing = new ReentrantLock();
    private final WinningStreak streak = new WinningStreak();
    private Optional<CatalogState> state = Optional.empty();

    synchronized Optional<CatalogState> get() {
        return state;
    }

    /** An answer counts even if it goes back, unless something else was heard while it was on its way. */
    Optional<CatalogState> refresh(Supplier<Optional<CatalogState>> request) {
        Optional<CatalogState> before = get();
        Optional<CatalogState> answer = request.get();
        synchronized (this) {
            if (state.equals(before)) {
                state = answer;
            } else {
                answer.ifPresent(this::learn);
            }
        }
        return answer;
    }

    /** Takes an answer of unknown age, and returns whether it reaches every version that was heard of. */
    synchronized boolean learn(CatalogState answer) {
        CatalogState later = state.filter(known -> known.isLaterThan(answer)).orElse(answer);
        state = Optional.of(later);
        return later.latestVersion() == answer.latestVersion();
    }

    synchronized void update(UnaryOperator<CatalogState> change) {
        state = state.map(change);
    }

    WinningStreak streak() {
        return streak;
    }

    /** Keeps the threads of this process from copying the same commits. */
    Lock publishing() {
        return publishing;
    }
}
