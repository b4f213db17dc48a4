package dev.sluice.plugin.read.statistics;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** Statistics files as they were last read, so that planning makes no request for them while a table stays as it is. */
final class HeldStatistics {
    /** An analysis makes no commit, so one by another cluster is noticed only this way. */
    private static final Duration LIFE = Duration.ofMinutes(5);

    private static final int MAX_COLUMNS = 10_000;

    private final Cache<Object, Reading> readings = Caffeine.newBuilder()
            .weakKeys()
            .expireAfterWrite(LIFE)
            .maximumWeight(MAX_COLUMNS)
            .weigher((Object _, Reading reading) ->
                    1 + reading.content().map(file -> file.columns().size()).orElse(0))
            .build();
    /** A token for each file's content, taken before it is read: a reading that a change overtook is then seen to be old. */
    private final LoadingCache<Location, Object> editions =
            Caffeine.newBuilder().weakValues().build(_ -> new Object());

    private record Reading(Object edition, Optional<ExtendedStatistics> content) {}

    Optional<ExtendedStatistics> get(Snapshot snapshot, Function<Snapshot, Optional<ExtendedStatistics>> reader) {
        // Every query of a held version has the same header, while a snapshot is one transaction's.
        Object key = snapshot.storage().hasOwnCredentials() ? snapshot : snapshot.header();
        Object edition = editions.get(snapshot.storage().root());
        Reading reading = readings.getIfPresent(key);
        if (reading == null || !reading.edition().equals(edition)) {
            reading = new Reading(edition, reader.apply(snapshot));
            readings.put(key, reading);
        }
        return reading.content();
    }

    void fileChanged(TableStorage storage) {
        editions.invalidate(storage.root());
    }
}
