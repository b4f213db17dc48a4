package dev.sluice.log.snapshot;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_VERSION_NOT_FOUND;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.primitives.Ints;
import dev.sluice.log.checkpoint.read.CheckpointReader;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.segment.SegmentFinder;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;

/** The snapshots of a catalog's tables: held under a memory cap, and checked against the log on every use. */
public final class Snapshots {
    private static final int BYTES_PER_WEIGHT = 1024;

    private final SnapshotResources resources;
    private final Cache<CacheKey, HeldVersion> held;
    private final LoadingCache<CacheKey, ReentrantLock> locks =
            Caffeine.newBuilder().weakValues().build(_ -> new ReentrantLock());

    /**
     * @param version a version, or {@link LogListing#LATEST}
     * @param ownCredentials what was read with a user's credentials must not reach those who are not asked for theirs
     */
    private record CacheKey(Location table, long version, boolean ownCredentials) {
        CacheKey(TableStorage storage, long version) {
            this(storage.root(), version, storage.cache().view().hasOwnCredentials());
        }
    }

    public Snapshots(SnapshotSettings settings, Parallel parallel) {
        this.resources = new SnapshotResources(settings, parallel);
        this.held = Caffeine.newBuilder()
                .executor(Runnable::run)
                .expireAfterAccess(settings.idleLife())
                .maximumWeight(settings.maxRetainedBytes() / BYTES_PER_WEIGHT)
                .weigher((CacheKey _, HeldVersion version) ->
                        Ints.saturatedCast(version.retainedBytes() / BYTES_PER_WEIGHT))
                .build();
    }

    public Snapshot latest(TableStorage storage) {
        return load(storage, new CacheKey(storage, LogListing.LATEST));
    }

    public Snapshot at(TableStorage storage, long version) {
        if (version < 0 || version == LogListing.LATEST) {
            throw new TrinoException(SLUICE_VERSION_NOT_FOUND, "Version %s does not exist".formatted(version));
        }
        CacheKey latestKey = new CacheKey(storage, LogListing.LATEST);
        HeldVersion latest = held.getIfPresent(latestKey);
        if (latest != null && latest.header().version() == version) {
            Snapshot shared = view(storage, latestKey, latest);
            if (shared.isStillInLog()) {
                latest.files().proof().checkAccess(storage);
                return shared;
            }
        }
        return load(storage, new CacheKey(storage, version));
    }

    public void invalidate(TableStorage storage) {
        held.asMap().keySet().removeIf(key -> key.table().equals(storage.root()));
    }

    public void invalidateAll() {
        held.invalidateAll();
    }

    public long retainedBytes() {
        return held.asMap().values().stream()
                .mapToLong(HeldVersion::retainedBytes)
                .sum();
    }

    private Snapshot load(TableStorage storage, CacheKey key) {
        HeldVersion known = held.getIfPresent(key);
        Optional<LogListing> listing = listFrom(storage, key, known);
        if (known != null
                && listing.isPresent()
                && listing.get().latestVersion().orElseThrow() == known.header().version()) {
            return view(storage, key, known);
        }
        ReentrantLock lock = locks.get(key);
        lock.lock();
        try {
            HeldVersion current = held.getIfPresent(key);
            if (!Objects.equals(current, known)) {
                // Another query did some of the work while this one waited.
                listing = listFrom(storage, key, current);
            }
            HeldVersion loaded = listing.flatMap(newer -> advance(storage, requireNonNull(current), newer))
                    .orElseGet(() -> {
                        held.invalidate(key);
                        return read(storage, key.version());
                    });
            held.put(key, fit(loaded));
            return view(storage, key, loaded);
        } finally {
            lock.unlock();
        }
    }

    /** The log from a held version on, if that version is still part of it. */
    private static Optional<LogListing> listFrom(TableStorage storage, CacheKey key, @Nullable HeldVersion known) {
        if (known == null) {
            return Optional.empty();
        }
        return Optional.of(LogListing.list(storage, known.header().version(), key.version()))
                .filter(listing -> {
                    VersionProof proof = known.files().proof();
                    // First, so that a user who is refused does not make everyone's snapshot look outdated.
                    listing.fileOf(proof.file().version())
                            .filter(proof.file()::looksLike)
                            .ifPresent(_ -> proof.checkAccess(storage));
                    return proof.holds(storage, listing);
                });
    }

    private Optional<HeldVersion> advance(TableStorage storage, HeldVersion known, LogListing listing) {
        long version = listing.latestVersion().orElseThrow();
        if (version == known.header().version()) {
            return Optional.of(known);
        }
        try {
            return listing.deltas(known.header().version() + 1, version, Set.of())
                    .map(listed -> {
                        List<LogFile> deltas = resources.prefetch(storage, listed);
                        HeaderBuilder header = new HeaderBuilder(Optional.of(known.header()));
                        header.apply(storage, deltas);
                        VersionProof proof = new VersionProof(
                                storage, listing.fileOf(version).orElseThrow(), deltas);
                        return new HeldVersion(
                                header.build(storage, version), known.files().advance(storage, proof, deltas));
                    });
        } catch (DamagedLogException _) {
            // A newer checkpoint may make the file needless.
            return Optional.empty();
        }
    }

    private HeldVersion read(TableStorage storage, long version) {
        return SegmentFinder.readWithFallback(storage, SegmentFinder.find(storage, version), found -> {
            LogSegment segment = resources.prefetch(storage, found.segment());
            VersionProof proof = new VersionProof(storage, found.proof(), segment.deltas());
            HeaderBuilder header = new HeaderBuilder(Optional.empty());
            segment.checkpoint()
                    .ifPresent(checkpoint -> new CheckpointReader(storage, checkpoint, resources.parallel())
                            .readTableActions()
                            .forEach(header::apply));
            header.apply(storage, segment.deltas());
            return new HeldVersion(
                    header.build(storage, segment.version()), new VersionFiles(resources, proof, segment));
        });
    }

    private Snapshot view(TableStorage storage, CacheKey key, HeldVersion version) {
        // Storing an entry again is how Caffeine learns its new weight.
        return new Snapshot(
                storage, version, resources, () -> held.asMap().computeIfPresent(key, (_, current) -> fit(current)));
    }

    /** Bounds are cheaper to decode again than files are to load, so they go first. */
    private HeldVersion fit(HeldVersion version) {
        if (version.retainedBytes() > resources.cap()) {
            version.files().dropDecodedBounds();
        }
        return version;
    }
}
