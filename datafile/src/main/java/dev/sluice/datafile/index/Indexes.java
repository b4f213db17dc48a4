package dev.sluice.datafile.index;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import dev.sluice.cache.read.AccessScope;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.error.Failures;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.TableStorage;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/**
 * The way to a catalog's indexes. It keeps segments' directories in memory, and uses only those that the user's own
 * listing shows.
 */
public final class Indexes {
    private static final Logger LOG = Logger.get(Indexes.class);
    private static final int CONCURRENT_READS = 16;
    private static final int SEGMENTS_PER_WAVE = 64;
    /** A query does not wait for all of a great many segments that nobody merges. Later queries load more. */
    private static final int MAX_NEW_SEGMENTS_PER_QUERY = 1024;

    private final Parallel parallel;
    private final long maxRetainedBytes;
    private final Cache<Key, IndexView> views;

    private record Key(Location folder, String identity, AccessScope scope) {}

    /** @param executor one that does not queue */
    public Indexes(Executor executor, long maxRetainedBytes) {
        this.parallel = new Parallel(executor, CONCURRENT_READS);
        this.maxRetainedBytes = maxRetainedBytes;
        this.views = Caffeine.newBuilder()
                .executor(Runnable::run)
                // On time, since a view holds keys that may have been erased elsewhere.
                .scheduler(Scheduler.systemScheduler())
                .expireAfterAccess(Duration.ofMinutes(30))
                .maximumWeight(maxRetainedBytes)
                .weigher((Key _, IndexView view) -> Ints.saturatedCast(1024 + view.retainedBytes()))
                .build();
    }

    /** For one scan. Nothing is read until a filter is applied. */
    public IndexLookup lookup(Snapshot snapshot) {
        return lookup(snapshot.storage(), IndexDefinitions.of(snapshot.header()));
    }

    IndexLookup lookup(TableStorage storage, List<IndexDefinition> definitions) {
        return new IndexLookup(this, new SegmentStore(storage, true), definitions);
    }

    /** All of an index's segments among the listed files. Throws if the store fails. */
    public IndexView view(SegmentStore store, IndexDefinition index, List<SegmentFile> listed) {
        return view(store, index, listed, Integer.MAX_VALUE, Long.MAX_VALUE);
    }

    /** As many of them as a query can afford, the largest first. */
    IndexView viewForQuery(SegmentStore store, IndexDefinition index, List<SegmentFile> listed) {
        return view(store, index, listed, MAX_NEW_SEGMENTS_PER_QUERY, maxRetainedBytes / 2);
    }

    /** Lets go of what is held of a table's indexes. */
    public void forget(SegmentStore store) {
        views.asMap().keySet().removeIf(key -> key.folder().equals(store.folder()));
    }

    public Parallel parallel() {
        return parallel;
    }

    private IndexView view(
            SegmentStore store, IndexDefinition index, List<SegmentFile> listed, int maxNewSegments, long maxBytes) {
        Key key = new Key(store.folder(), index.identity(), store.scope());
        IndexView held = requireNonNullElse(views.getIfPresent(key), IndexView.EMPTY);
        String prefix = index.prefix();
        Map<SegmentFile, Optional<Segment>> files = new ConcurrentHashMap<>();
        List<SegmentFile> missing = new ArrayList<>();
        for (SegmentFile file : listed) {
            if (held.files().containsKey(file)) {
                files.put(file, held.files().get(file));
            } else if (file.location().fileName().startsWith(prefix)) {
                missing.add(file);
            }
        }
        missing.sort(Comparator.comparingLong(SegmentFile::size).reversed());
        for (List<SegmentFile> wave :
                Iterables.partition(Iterables.limit(missing, maxNewSegments), SEGMENTS_PER_WAVE)) {
            if (maxBytes < Long.MAX_VALUE
                    && files.values().stream()
                                    .mapToLong(IndexView::retainedBytes)
                                    .sum()
                            > maxBytes) {
                break;
            }
            parallel.forEach(wave, file -> load(store, index, file, files));
        }
        if (files.keySet().equals(held.segmentFiles())) {
            return held;
        }
        IndexView view = new IndexView(files);
        views.put(key, view);
        return view;
    }

    private static void load(
            SegmentStore store, IndexDefinition index, SegmentFile file, Map<SegmentFile, Optional<Segment>> files) {
        try {
            files.put(file, Optional.of(store.open(index, file)));
        } catch (DamagedSegmentException e) {
            // On a local disk it may only be unfinished, and then it will be listed with another size.
            LOG.info("%s", e.getMessage());
            files.put(file, Optional.empty());
        } catch (UncheckedIOException e) {
            if (!Failures.isMissing(e)) {
                throw e;
            }
        }
    }
}
