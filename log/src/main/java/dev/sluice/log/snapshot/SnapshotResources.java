package dev.sluice.log.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.disk.DiskSpace;
import dev.sluice.log.replay.DeltaPrefetch;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.table.DeltaTable;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** The threads and the memory that all snapshots of a catalog share. */
record SnapshotResources(
        SnapshotSettings settings, Parallel parallel, DiskSpace disk, AtomicLong loadingBytes, Runnable checkWanted) {
    SnapshotResources(SnapshotSettings settings, Parallel parallel, DiskSpace disk) {
        this(settings, parallel, disk, new AtomicLong(), () -> {});
    }

    /** For a load in the background, which keeps to one thread and may be given up, unless a query waits for it. */
    SnapshotResources inBackground(BooleanSupplier isAwaited, BooleanSupplier isWanted) {
        return new SnapshotResources(settings, parallel.onlyWhile(isAwaited), disk, loadingBytes, () -> {
            if (!isAwaited.getAsBoolean() && !isWanted.getAsBoolean()) {
                throw new CancellationException("The files are no longer wanted");
            }
        });
    }

    long cap() {
        return settings.maxRetainedBytes();
    }

    ZoneId zone() {
        return settings.zone();
    }

    /** Does some work while a result that it may ask for is fetched. */
    <S, T> T alongside(Supplier<S> fetch, Function<Supplier<S>, T> work) {
        Supplier<S> fetched = Suppliers.memoize(fetch::get);
        AtomicReference<T> result = new AtomicReference<>();
        parallel.run(tasks -> {
            tasks.submit(() -> requireNonNull(fetched.get()));
            result.set(work.apply(fetched));
        });
        return requireNonNull(result.get());
    }

    FileReplay replay(DeltaTable table) {
        return new FileReplay(table, parallel);
    }

    /** A list may fill most of the cap: the rest is for its header and for the bounds that pruning needs. */
    FileListBuilder newFileList(DeltaTable table, boolean hold) {
        return new FileListBuilder(
                cap() - cap() / 10,
                loadingBytes,
                hold,
                disk.isEnabled() && cap() > 0 ? Optional.of(() -> disk.create(table.root())) : Optional.empty(),
                checkWanted);
    }

    List<LogFile> prefetch(DeltaTable table, List<LogFile> deltas) {
        return DeltaPrefetch.fetch(table, deltas, Math.min(settings.maxHeldCommitBytes(), cap() / 4), parallel);
    }

    LogSegment prefetch(DeltaTable table, LogSegment segment) {
        return new LogSegment(segment.version(), segment.checkpoint(), prefetch(table, segment.deltas()));
    }
}
