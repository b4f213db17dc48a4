package dev.sluice.log.managed;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.log.background.BackgroundFailures;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.background.WorkQueue;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.StoreGuard;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Opens catalog-managed tables, and publishes their commits off the client's path. */
public final class ManagedLogs {
    private static final Logger LOG = Logger.get(ManagedLogs.class);
    private static final String WORK = "publication of commits";
    private static final int MAX_KNOWN_TABLES = 20_000;

    private final StoreGuard guard;
    private final InstantSource clock;
    private final Duration firstPause;
    private final BackgroundFailures failures;
    private final WorkQueue<Due> publications;
    private final LoadingCache<Location, KnownState> known = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MAX_KNOWN_TABLES)
            .build(_ -> new KnownState());

    private record Due(DeltaTable table, long version) {}

    public ManagedLogs(StoreGuard guard, BackgroundWork background) {
        this(guard, background, InstantSource.system(), Duration.ofMillis(25));
    }

    /** @param firstPause between two requests for one commit. Later pauses are longer */
    public ManagedLogs(StoreGuard guard, BackgroundWork background, InstantSource clock, Duration firstPause) {
        this.guard = guard;
        this.clock = clock;
        this.firstPause = firstPause;
        this.failures = background.failures();
        this.publications = background.upkeepQueue(Duration.ZERO, this::publish);
    }

    /**
     * Makes no request.
     *
     * @param lookedUp what the catalog said when this statement looked the name up. It answers the first question only
     */
    public DeltaTable open(TableStorage storage, CommitCatalog catalog, Optional<CatalogState> lookedUp) {
        CatalogView view = new CatalogView(catalog, () -> known.get(storage.root()), lookedUp);
        ManagedLog log = new ManagedLog(
                storage,
                DeltaTable.inFolder(storage, guard).log(),
                view,
                clock,
                firstPause,
                (written, version) ->
                        publications.add(storage.root(), new Due(new DeltaTable(written, storage, clock), version)));
        return new DeltaTable(log, storage, clock);
    }

    private void publish(List<Due> run) {
        Due last = run.stream().max(Comparator.comparingLong(Due::version)).orElseThrow();
        TableStorage storage = last.table().storage();
        try {
            last.table().log().publish(last.version());
            failures.clear(storage, WORK);
        } catch (RuntimeException e) {
            failures.record(storage, WORK, e);
            LOG.warn(e, "The commits of %s stand, but are left for the next writer to publish", storage.root());
        }
    }
}
