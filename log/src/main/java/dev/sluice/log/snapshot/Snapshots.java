package dev.sluice.log.snapshot;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.github.benmanes.caffeine.cache.RemovalCause;
import com.github.benmanes.caffeine.cache.Scheduler;
import com.google.common.primitives.Ints;
import dev.sluice.cache.read.AccessScope;
import dev.sluice.log.background.BackgroundWork;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.disk.DiskSpace;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.replay.SegmentFinder;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.table.CommitOutcome;
import dev.sluice.log.table.CommitText;
import dev.sluice.log.table.DeltaTable;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** The snapshots of a catalog's tables: held under a memory cap, and checked against the log on every use. */
public final class Snapshots {
    private static final Logger LOG = Logger.get(Snapshots.class);
    private static final int BYTES_PER_WEIGHT = 1024;

    /** A larger commit is read back when it is needed, since a held version keeps the content. */
    private static final int MAX_OWN_COMMIT_BYTES = 64 << 10;

    /** Up to this many commits are applied to a held version, where the one that is wanted could be read anew. */
    private static final int MAX_COMMITS_FROM_OLDER = 100;

    private final SnapshotResources resources;
    private final Cache<CacheKey, HeldVersion> held;
    private final VersionReader reader;
    private final Optional<BackgroundLoads> loads;
    private final LoadingCache<CacheKey, ReentrantLock> locks =
            Caffeine.newBuilder().weakValues().build(_ -> new ReentrantLock());

    /**
     * @param version a version, or {@link LogListing#LATEST}
     * @param scope what was read with one user's credentials must not reach another
     */
    private record CacheKey(Location root, long version, AccessScope scope) {
        CacheKey(DeltaTable table, long version) {
            this(table.root(), version, table.scope());
        }
    }

    public Snapshots(
            SnapshotSettings settings, Parallel parallel, DiskSpace disk, Optional<BackgroundWork> background) {
        this.resources = new SnapshotResources(settings, parallel, disk);
        this.loads = background.map(BackgroundLoads::new);
        this.reader = new VersionReader(resources);
        this.held = Caffeine.newBuilder()
                .executor(Runnable::run)
                .expireAfterAccess(settings.idleLife())
                .scheduler(Scheduler.systemScheduler())
                .removalListener(this::freeDisk)
                .maximumWeight(settings.maxRetainedBytes() / BYTES_PER_WEIGHT)
                .weigher((CacheKey _, HeldVersion version) ->
                        Ints.saturatedCast(version.retainedBytes() / BYTES_PER_WEIGHT))
                .build();
    }

    /** Otherwise a file would wait until another table needs its room, or until its last version is collected. */
    private void freeDisk(@Nullable CacheKey gone, @Nullable HeldVersion version, RemovalCause cause) {
        if (gone != null
                && cause == RemovalCause.EXPIRED
                && held.asMap().keySet().stream().noneMatch(key -> key.root().equals(gone.root()))) {
            resources.disk().discard(gone.root()::equals);
        }
    }

    public Snapshot latest(DeltaTable table) {
        return load(table, new CacheKey(table, LogListing.LATEST));
    }

    public Snapshot at(DeltaTable table, long version) {
        if (version < 0 || version == LogListing.LATEST) {
            throw SegmentFinder.noSuchVersion(table.log().listAll(), version);
        }
        CacheKey latestKey = new CacheKey(table, LogListing.LATEST);
        HeldVersion latest = held.getIfPresent(latestKey);
        if (latest != null && latest.header().version() == version) {
            Snapshot shared = view(table, latestKey, latest);
            if (shared.isStillInLog()) {
                latest.files().proof().checkAccess(table);
                return shared;
            }
        }
        return load(table, new CacheKey(table, version));
    }

    /** Remembers a commit that this process has made, so that its loss or a change of it is noticed. */
    public void acknowledge(DeltaTable table, TableHeader header, CommitText text) {
        reader.remember(table, SeenLog.ofOwn(header, text));
    }

    /** The version that this process has just committed after another, without a request. Empty for a large commit. */
    public Optional<Snapshot> afterOwnCommit(Snapshot previous, CommitOutcome.Won won, CommitText text) {
        if (text.spool().isPresent() || text.size() > Math.min(MAX_OWN_COMMIT_BYTES, resources.cap() / 4)) {
            return Optional.empty();
        }
        DeltaTable table = previous.table();
        long version = previous.version() + 1;
        LogFile commit =
                new LogFile(won.name(), version, text.size(), table.clock().millis(), Optional.of(text.start()));
        HeldVersion next = reader.apply(
                table,
                previous.held(),
                new VersionProof(commit, previous.held().files().proof()),
                List.of(commit),
                Optional::empty);
        CacheKey key = new CacheKey(table, LogListing.LATEST);
        held.asMap()
                .computeIfPresent(
                        key,
                        (_, current) ->
                                next.continues(current) && current.header().version() < version ? fit(next) : current);
        return Optional.of(view(table, key, next));
    }

    /** False once the table was invalidated or read anew since the snapshot was taken. Costs no request. */
    public boolean stillHolds(DeltaTable table, Snapshot snapshot) {
        HeldVersion current = held.getIfPresent(new CacheKey(table, LogListing.LATEST));
        return current != null && current.continues(snapshot.held());
    }

    /** Also forgets which commits were seen, so that the log is accepted as it is now. */
    public void invalidate(DeltaTable table) {
        reader.forget(table);
        held.asMap().keySet().removeIf(key -> key.root().equals(table.root()));
        resources.disk().discard(table.root()::equals);
    }

    public void invalidateAll() {
        reader.forgetAll();
        held.invalidateAll();
        resources.disk().discard(_ -> true);
    }

    public long retainedBytes() {
        return held.asMap().values().stream()
                .mapToLong(HeldVersion::retainedBytes)
                .sum();
    }

    private Snapshot load(DeltaTable table, CacheKey key) {
        HeldVersion known = held.getIfPresent(key);
        if (known != null) {
            known.header().checkReachedRightly(table);
            if (key.version() == LogListing.LATEST
                    && table.log().isKnownToEndWith(known.files().proof().file())) {
                known.files().proof().checkAccess(table);
                return view(table, key, known);
            }
        }
        Optional<LogListing> listing = reader.listFrom(table, key.version(), known);
        if (known != null
                && listing.isPresent()
                && listing.get().latestVersion().orElseThrow() == known.header().version()) {
            return view(table, key, known);
        }
        ReentrantLock lock = locks.get(key);
        lock.lock();
        try {
            HeldVersion current = held.getIfPresent(key);
            // Another query or a commit may have done some of the work meanwhile. In the same log, the listing still
            // serves.
            if (known != null && current != null && listing.isPresent() && current.continues(known)) {
                if (current.header().version() >= listing.get().latestVersion().orElseThrow()) {
                    current.files().proof().checkAccess(table);
                    return view(table, key, current);
                }
            } else if (!Objects.equals(current, known)) {
                listing = reader.listFrom(table, key.version(), current);
            }
            HeldVersion loaded = listing.flatMap(
                            newer -> reader.advance(table, key.version(), requireNonNull(current), newer))
                    .or(() -> current == null ? advanceOlder(table, key) : Optional.empty())
                    .orElseGet(() -> {
                        held.invalidate(key);
                        return reader.read(table, key.version());
                    });
            held.put(key, fit(loaded));
            return view(table, key, loaded);
        } finally {
            lock.unlock();
        }
    }

    /** Those who follow a table's changes ask for one past version after another. */
    private Optional<HeldVersion> advanceOlder(DeltaTable table, CacheKey key) {
        if (key.version() == LogListing.LATEST) {
            return Optional.empty();
        }
        // Quietly, since a look is no use that should keep a version in memory.
        return LongStream.concat(
                        LongStream.of(LogListing.LATEST),
                        LongStream.range(Math.max(0, key.version() - MAX_COMMITS_FROM_OLDER), key.version()))
                .mapToObj(version -> held.policy().getIfPresentQuietly(new CacheKey(table, version)))
                .filter(Objects::nonNull)
                .filter(older -> older.files().isHeld()
                        && older.header().version() < key.version()
                        && key.version() - older.header().version() <= MAX_COMMITS_FROM_OLDER)
                .max(Comparator.comparingLong(older -> older.header().version()))
                .flatMap(older -> reader.listFrom(table, key.version(), older)
                        .filter(listing -> listing.latestVersion().orElseThrow() == key.version())
                        .flatMap(listing -> reader.advance(table, key.version(), older, listing)));
    }

    private Snapshot view(DeltaTable table, CacheKey key, HeldVersion version) {
        version.header().checkReachedRightly(table);
        return new Snapshot(table, version, resources, new Entry(table, key, version));
    }

    /** The place in the cache that a snapshot came from, which may hold a later version by now, or none. */
    private final class Entry implements Snapshot.Holder {
        private final DeltaTable table;
        private final CacheKey key;
        private final Lineage lineage;

        Entry(DeltaTable table, CacheKey key, HeldVersion version) {
            this.table = table;
            this.key = key;
            this.lineage = version.lineage();
        }

        @Override
        public void onGrowth() {
            // Storing an entry again is how Caffeine learns its new weight.
            held.asMap().computeIfPresent(key, (_, current) -> fit(current));
        }

        @Override
        public OptionalLong withoutLoad(FilePruner filter, Supplier<OptionalLong> scan) {
            loads.ifPresent(BackgroundLoads::scanStarted);
            try {
                return scan.get();
            } finally {
                loads.ifPresent(later ->
                        later.scanEnded(key.root(), List.of(key, lineage), isRunning -> load(filter, isRunning)));
                onGrowth();
            }
        }

        private Optional<HeldVersion> current() {
            return Optional.ofNullable(held.policy().getIfPresentQuietly(key))
                    .filter(version -> version.lineage().equals(lineage));
        }

        /** A past version is often read only once. */
        private void load(FilePruner filter, BooleanSupplier isRunning) {
            try {
                current()
                        .filter(version -> resources.cap() > 0
                                && (key.version() == LogListing.LATEST
                                        || version.files().checkpointReads() > 1))
                        .ifPresent(version -> view(table, key, version)
                                .loadInBackground(
                                        filter,
                                        () -> isRunning.getAsBoolean()
                                                && current().isPresent()));
            } catch (CancellationException _) {
                // The table was dropped, flushed or evicted meanwhile.
            } catch (TrinoException e) {
                LOG.warn(e, "Cannot load the files of %s, so its next query will", table.root());
            }
        }
    }

    /** Bounds are cheaper to decode again than files are to load, so they go first. */
    private HeldVersion fit(HeldVersion version) {
        if (version.retainedBytes() > resources.cap()) {
            version.files().dropDecodedBounds();
        }
        return version;
    }
}
