package dev.sluice.plugin.read.statistics;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.cache.read.AccessScope;
import dev.sluice.log.snapshot.Lineage;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.FileIds;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Statistics files as they were last read, so that planning makes no request for them while a table stays as it is. */
final class HeldStatistics {
    /** An analysis makes no commit, so one by another cluster is noticed only this way. */
    private static final Duration LIFE = Duration.ofMinutes(5);

    private static final int MAX_COLUMNS = 10_000;

    /** A reading is entered before it begins, so a change that overtakes it removes it. */
    private final Cache<Key, CompletableFuture<Optional<ExtendedStatistics>>> readings = Caffeine.newBuilder()
            .expireAfterWrite(LIFE)
            .maximumWeight(MAX_COLUMNS)
            .weigher(HeldStatistics::weigh)
            .build();

    /** @param statement present for a reader with credentials of its own, which each statement must prove again */
    private record Key(Location table, Lineage log, long version, AccessScope scope, Optional<FileIds> statement) {}

    Optional<ExtendedStatistics> get(Snapshot snapshot, Function<Snapshot, Optional<ExtendedStatistics>> reader) {
        TableStorage storage = snapshot.storage();
        Optional<FileIds> statement = Optional.of(storage.fileIds()).filter(_ -> storage.hasOwnCredentials());
        Key key = new Key(storage.root(), snapshot.lineage(), snapshot.version(), storage.scope(), statement);
        CompletableFuture<Optional<ExtendedStatistics>> reading = readings.get(key, _ -> new CompletableFuture<>());
        if (!reading.isDone()) {
            reading.complete(reader.apply(snapshot));
            // Has it weighed again.
            readings.asMap().replace(key, reading, reading);
        }
        return reading.resultNow();
    }

    void fileChanged(TableStorage storage) {
        readings.asMap().keySet().removeIf(key -> key.table().equals(storage.root()));
    }

    private static int weigh(Key key, CompletableFuture<Optional<ExtendedStatistics>> reading) {
        Optional<ExtendedStatistics> content = reading.getNow(Optional.empty());
        return 1 + content.map(file -> file.columns().size()).orElse(0);
    }
}
