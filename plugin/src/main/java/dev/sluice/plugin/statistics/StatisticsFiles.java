package dev.sluice.plugin.statistics;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.inject.Inject;
import dev.sluice.log.error.Failures;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import io.airlift.log.Logger;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;

/** Each table's {@code extended_stats.json}. It is only advice, so one that cannot be used counts as absent. */
public final class StatisticsFiles {
    private static final Logger LOG = Logger.get(StatisticsFiles.class);
    private static final String NAME = "_trino_meta/extended_stats.json";
    private static final int MAX_BYTES = 32 << 20;

    private final Snapshots snapshots;
    private final HeldStatistics held = new HeldStatistics();

    private final LoadingCache<Location, ReentrantLock> locks =
            Caffeine.newBuilder().weakValues().build(_ -> new ReentrantLock());

    @Inject
    StatisticsFiles(Snapshots snapshots) {
        this.snapshots = snapshots;
    }

    Optional<ExtendedStatistics> forPlanning(Snapshot snapshot) {
        return held.get(snapshot, StatisticsFiles::readOrNothing);
    }

    /** Replaces the file by what a function makes of it and of the table's latest version, unless that is nothing. */
    void update(
            TableStorage storage,
            BiFunction<Snapshot, Optional<ExtendedStatistics>, Optional<ExtendedStatistics>> change) {
        ReentrantLock lock = locks.get(storage.root());
        lock.lock();
        try {
            Snapshot latest = snapshots.latest(storage);
            Optional<ExtendedStatistics> changed = change.apply(latest, read(latest));
            if (changed.isPresent()) {
                storage.logStore()
                        .replace(
                                NAME,
                                StatisticsJson.format(
                                        changed.get(),
                                        latest.header().metadata().id()));
                if (!storage.fileSystem()
                        .newInputFile(storage.logFile(latest.lastFile().name()))
                        .exists()) {
                    // The table was dropped in that very moment.
                    drop(storage);
                }
            }
        } catch (IOException e) {
            throw failure("update", storage, e);
        } finally {
            held.fileChanged(storage);
            lock.unlock();
        }
    }

    void drop(TableStorage storage) {
        ReentrantLock lock = locks.get(storage.root());
        lock.lock();
        try {
            storage.fileSystem().deleteFile(storage.logFile(NAME));
        } catch (IOException e) {
            throw failure("delete", storage, e);
        } finally {
            held.fileChanged(storage);
            lock.unlock();
        }
    }

    /** For when a commit has taken away all the rows that they describe. Never fails. */
    public void forget(TableStorage storage) {
        try {
            drop(storage);
        } catch (RuntimeException e) {
            LOG.warn(e, "The statistics of rows that are gone are left in %s", storage.logFile(NAME));
        }
    }

    private static Optional<ExtendedStatistics> readOrNothing(Snapshot snapshot) {
        try {
            return read(snapshot);
        } catch (IOException | RuntimeException e) {
            LOG.warn(e, "Planning without %s", snapshot.storage().logFile(NAME));
            return Optional.empty();
        }
    }

    private static Optional<ExtendedStatistics> read(Snapshot snapshot) throws IOException {
        Location location = snapshot.storage().logFile(NAME);
        byte[] content;
        try (InputStream input =
                snapshot.storage().fileSystem().newInputFile(location).newStream()) {
            content = input.readNBytes(MAX_BYTES);
        } catch (FileNotFoundException _) {
            return Optional.empty();
        }
        try {
            return StatisticsJson.parse(
                    LogJson.MAPPER.readTree(content),
                    snapshot.header().metadata().id());
        } catch (IOException | RuntimeException e) {
            LOG.warn("Ignoring %s until ANALYZE replaces it: %s", location, Failures.reason(e));
            return Optional.empty();
        }
    }

    private static TrinoException failure(String verb, TableStorage storage, IOException cause) {
        return new TrinoException(
                SLUICE_FILESYSTEM_ERROR,
                "Cannot %s %s: %s".formatted(verb, storage.logFile(NAME), Failures.reason(cause)),
                cause);
    }
}
