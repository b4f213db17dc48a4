package dev.sluice.log.background;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.log.error.Failures;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The last failure of each table's background work, until that kind of work succeeds. Kept in memory only. */
public final class BackgroundFailures {
    private static final int MAX_TABLES = 10_000;

    private final InstantSource clock;
    private final Cache<Location, Map<String, Failure>> byTable = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MAX_TABLES)
            .build();

    public record Failure(String work, Instant time, String message) {}

    public BackgroundFailures(InstantSource clock) {
        this.clock = clock;
    }

    public void record(TableStorage storage, String work, Throwable failure) {
        String message = failure instanceof TrinoException known ? known.getRawMessage() : Failures.reason(failure);
        byTable.get(storage.root(), _ -> new ConcurrentHashMap<>())
                .put(work, new Failure(work, clock.instant(), message));
    }

    public void clear(TableStorage storage, String work) {
        Optional.ofNullable(byTable.getIfPresent(storage.root())).ifPresent(failures -> failures.remove(work));
    }

    public Optional<Failure> last(TableStorage storage) {
        return Optional.ofNullable(byTable.getIfPresent(storage.root()))
                .flatMap(failures -> failures.values().stream().max(Comparator.comparing(Failure::time)));
    }
}
