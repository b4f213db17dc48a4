package dev.sluice.log.snapshot;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static java.util.Objects.requireNonNull;

import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.disk.DiskCacheException;
import dev.sluice.log.files.DecodeBudget;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.FileScreen;
import dev.sluice.log.pruning.Selection;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.table.DeltaTable;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * One scan of a version's files. It reads the checkpoint or the list on disk at its own risk: if either fails, it goes
 * on with a list that is loaded anew, and leaves out what it has passed on.
 */
final class FileScan {
    private static final Logger LOG = Logger.get(FileScan.class);

    private final FilePruner filter;
    private final FileScreen screen;
    private final UnaryOperator<LiveChunk> view;
    private final Consumer<Selection> consumer;
    private final PassedFiles passed = new PassedFiles();
    private volatile @Nullable RuntimeException consumerFailure;
    private @Nullable TrinoException firstFailure;

    /** @param view hides what a transaction has removed */
    FileScan(FilePruner filter, FileScreen screen, UnaryOperator<LiveChunk> view, Consumer<Selection> consumer) {
        this.filter = filter;
        this.screen = screen;
        this.view = view;
        this.consumer = consumer;
    }

    private static final class TooManyException extends RuntimeException {
        TooManyException() {
            super(null, null, false, false);
        }
    }

    /**
     * Returns how many files were left unread, or nothing if the scan must go on with the list.
     *
     * @param maxFiles beyond so many, loading them all is cheaper
     */
    OptionalLong readCheckpoint(DeltaTable table, VersionFiles files, long maxFiles) {
        try {
            return files.scanCheckpoint(table, screen, chunk -> {
                if (passAndRemember(chunk) > maxFiles) {
                    throw new TooManyException();
                }
            });
        } catch (TooManyException _) {
            startAgain(Optional.empty());
        } catch (DamagedLogException e) {
            startAgain(Optional.of(e));
        }
        return OptionalLong.empty();
    }

    /** Returns how many files were left unread. */
    long readList(
            DeltaTable table,
            VersionFiles files,
            Supplier<FileList> load,
            Parallel parallel,
            Supplier<DecodeBudget> budget) {
        FileList list = load.get();
        long unread;
        try {
            unread = readDisk(list, parallel);
        } catch (DiskCacheException e) {
            LOG.warn(e, "Loading the files of %s anew", table.root());
            startAgain(Optional.of(e));
            list = load.get();
            unread = readDisk(list, parallel);
        }
        if (list.chunks().isPresent()) {
            DecodeBudget shared = budget.get();
            parallel.forEach(
                    list.chunks().get(),
                    chunk -> select(chunk.withBudget(shared)).ifPresent(consumer));
        } else {
            files.stream(table, chunk -> select(chunk).ifPresent(consumer));
        }
        if (!passed.wereAllFound()) {
            throw firstFailure != null
                    ? firstFailure
                    : new TrinoException(
                            SLUICE_INVALID_LOG,
                            "The log %s gave other files when it was read again. Run the statement again"
                                    .formatted(table.storage().logDirectory()));
        }
        return unread;
    }

    private long readDisk(FileList list, Parallel parallel) {
        LongAdder unread = new LongAdder();
        // Each file that was passed on must be met again.
        FileScreen applied = passed.hidesAny() ? FileScreen.NONE : screen;
        list.useDisk(chunks -> parallel.forEach(
                chunks,
                chunk -> chunk.load(applied)
                        .ifPresentOrElse(
                                this::passAndRemember,
                                () -> unread.add(chunk.totals().files()))));
        return unread.sum();
    }

    private Optional<Selection> select(LiveChunk chunk) {
        return Optional.of(passed.hideIn(view.apply(chunk)))
                .filter(left -> left.liveCount() > 0)
                .map(filter::select);
    }

    /** Returns how many files have been passed on. */
    private long passAndRemember(LiveChunk chunk) {
        Optional<Selection> selection = select(chunk);
        long count = selection.map(passed::add).orElse(0L);
        try {
            selection.ifPresent(consumer);
        } catch (RuntimeException e) {
            consumerFailure = e;
            throw e;
        }
        return count;
    }

    private void startAgain(Optional<TrinoException> failure) {
        RuntimeException stop = consumerFailure;
        if (stop != null) {
            throw stop;
        }
        // No longer a DamagedLogException, which would tell a caller that it may start again.
        firstFailure = firstFailure != null
                ? firstFailure
                : failure.map(cause -> new TrinoException(cause::getErrorCode, cause.getRawMessage(), cause))
                        .orElse(null);
        if (!passed.startAgain()) {
            throw requireNonNull(firstFailure);
        }
    }
}
