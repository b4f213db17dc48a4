package dev.sluice.plugin.view;

import dev.sluice.plugin.handle.SluiceTable;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** How a view's stored rows stand to what its query gives now. */
public sealed interface Standing {
    /** They cannot be shown, whatever the grace period. */
    record Unusable(String reason) implements Standing {}

    /** The query gives each reader other rows, so none are stored. */
    record Personal(String reason) implements Standing {}

    /** No one can tell whether they are still right. */
    record Untracked(String reason, Instant refreshed) implements Standing {}

    /** Something other than the rows of its tables has changed. */
    record Outdated(String reason, Instant refreshed) implements Standing {}

    /**
     * They are the query's result for the recorded versions of the same tables.
     *
     * @param sources the tables as they are now
     * @param lags those of them whose rows have changed
     */
    record Tracked(RefreshRecord record, List<SluiceTable> sources, List<Lag> lags) implements Standing {}

    /** @param since the last time at which the table's rows are known to have been those that were read */
    record Lag(RefreshRecord.SourceTable recorded, SluiceTable current, Instant since) {}

    default boolean isFresh() {
        return this instanceof Tracked tracked && tracked.lags().isEmpty();
    }

    /** Whether a refresh has anything to store. */
    default boolean isRefreshable() {
        return !isFresh() && !(this instanceof Personal);
    }

    /** Why it is not fresh, as a clause. */
    default Optional<String> staleness() {
        return switch (this) {
            case Unusable(String reason) -> Optional.of(reason);
            case Personal(String reason) -> Optional.of(reason);
            case Untracked(String reason, Instant _) -> Optional.of(reason);
            case Outdated(String reason, Instant _) -> Optional.of(reason);
            case Tracked tracked ->
                tracked.lags().stream()
                        .findFirst()
                        .map(lag -> "the rows of %s have changed"
                                .formatted(lag.current().name()));
        };
    }

    /** From when a grace period counts. Empty for a view that is fresh, or cannot be shown. */
    default Optional<Instant> lastFresh() {
        return switch (this) {
            case Unusable _, Personal _ -> Optional.empty();
            case Untracked(String _, Instant refreshed) -> Optional.of(refreshed);
            case Outdated(String _, Instant refreshed) -> Optional.of(refreshed);
            case Tracked tracked -> tracked.lags().stream().map(Lag::since).min(Comparator.naturalOrder());
        };
    }
}
