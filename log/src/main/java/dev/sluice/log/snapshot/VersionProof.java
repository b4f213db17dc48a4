package dev.sluice.log.snapshot;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static java.util.Objects.requireNonNull;

import dev.sluice.cache.read.CacheView;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.error.Failures;
import dev.sluice.log.error.StorageException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.table.DeltaTable;
import io.airlift.slice.Slice;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The log file that a held version was read up to. While that very file is there, the table is the same table; once it
 * is gone or changed, the log was cleaned up or the table was re-created.
 */
final class VersionProof {
    /** Stores keep times in whole seconds, so a file can be replaced within this span and look the same. */
    private static final long SETTLE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Optional<Fingerprint> fingerprint;
    private LogFile file;
    /** Empty for a commit of this process until a listing shows it, and so tells its time. */
    private OptionalLong firstListedNanos;
    /**
     * For a commit of this process: the listed file that it was made on top of, until a listing has shown both. The commit
     * alone proves nothing, since the table may have been re-created just before it was written.
     */
    private volatile Optional<LogFile> base = Optional.empty();

    private volatile boolean settled;

    private enum Content {
        DIFFERS,
        SAME,
        /** It was compared so late that any replacement would show in a listing. */
        SETTLED
    }

    /** @param deltas files whose content may already be at hand */
    VersionProof(DeltaTable table, LogFile file, List<LogFile> deltas) {
        this.file = file;
        this.firstListedNanos = OptionalLong.of(System.nanoTime());
        this.settled = table.isSettled(file.modifiedMillis());
        Optional<Slice> content =
                deltas.stream().filter(file::looksLike).findFirst().flatMap(LogFile::content);
        this.fingerprint = content.map(Fingerprint::of).or(() -> settled ? Optional.empty() : read(table, file));
    }

    /** @param written a commit that this process has just made, with its content */
    VersionProof(LogFile written, VersionProof previous) {
        this.base = previous.base.or(() -> Optional.of(previous.file().withContent(Optional.empty())));
        this.file = written;
        this.firstListedNanos = OptionalLong.empty();
        this.fingerprint = written.content().map(Fingerprint::of);
    }

    synchronized LogFile file() {
        return file;
    }

    Optional<Fingerprint> fingerprint() {
        return fingerprint;
    }

    /** Someone else may have read this version, and being allowed to list the log is not being allowed to read it. */
    void checkAccess(DeltaTable table) {
        checkAccess(table, file().name());
    }

    private static void checkAccess(DeltaTable table, String name) {
        CacheView view = table.storage().cache().view();
        if (!view.hasOwnCredentials()) {
            return;
        }
        try {
            StorageException.request(() -> {
                view.checkAccess(table.log().open(name));
                return name;
            });
        } catch (IOException e) {
            throw Failures.readFailure("log file", table.logFile(name), SLUICE_INVALID_LOG, e);
        }
    }

    /** The log from this version on or earlier, if it is still part of it. The content is compared meanwhile, not afterwards. */
    Optional<LogListing> listOnward(DeltaTable table, long fromVersion, long toVersion, Parallel parallel) {
        long version = file().version();
        Optional<LogFile> unconfirmed = base;
        boolean late = isLate();
        AtomicReference<Content> content = new AtomicReference<>(Content.SETTLED);
        AtomicReference<LogListing> listed = new AtomicReference<>();
        parallel.run(tasks -> {
            if (!settled) {
                tasks.submit(() -> content.set(compare(table, late)));
            }
            listed.set(table.log()
                    .list(
                            Math.min(
                                    fromVersion,
                                    unconfirmed.map(LogFile::version).orElse(version)),
                            toVersion));
        });
        LogListing listing = requireNonNull(listed.get());
        Optional<LogFile> found = listing.fileOf(version).filter(this::looksLike);
        // First, so that a user who is refused does not make everyone's snapshot look outdated.
        found.ifPresent(there -> checkAccess(table, there.name()));
        boolean baseIsThere = unconfirmed.stream()
                .allMatch(earlier -> listing.fileOf(earlier.version())
                        .filter(earlier::looksLike)
                        .isPresent());
        if (found.isEmpty() || !baseIsThere || !accept(found.get(), requireNonNull(content.get()))) {
            return Optional.empty();
        }
        base = Optional.empty();
        return Optional.of(listing);
    }

    boolean holds(DeltaTable table, LogFile listed) {
        return looksLike(listed) && (settled || accept(listed, compare(table, isLate())));
    }

    private synchronized boolean looksLike(LogFile listed) {
        return awaits(listed)
                ? listed.isCommit() && file.version() == listed.version() && file.size() == listed.size()
                : file.looksLike(listed);
    }

    /** Whether only this listing tells the file's time: it shows our own commit for the first time, or a staged one as published. */
    private synchronized boolean awaits(LogFile listed) {
        return firstListedNanos.isEmpty() || (file.isStaged() && !listed.isStaged());
    }

    private synchronized boolean isLate() {
        return firstListedNanos.isPresent() && System.nanoTime() - firstListedNanos.getAsLong() >= SETTLE_NANOS;
    }

    private synchronized boolean accept(LogFile listed, Content content) {
        if (content == Content.DIFFERS || !looksLike(listed)) {
            return false;
        }
        if (awaits(listed)) {
            file = listed.withContent(file.content());
            firstListedNanos = OptionalLong.of(System.nanoTime());
        }
        if (content == Content.SETTLED) {
            settled = true;
        }
        return true;
    }

    private Content compare(DeltaTable table, boolean late) {
        if (fingerprint.isEmpty() || !fingerprint.equals(read(table, file()))) {
            return Content.DIFFERS;
        }
        return late ? Content.SETTLED : Content.SAME;
    }

    private static Optional<Fingerprint> read(DeltaTable table, LogFile file) {
        try {
            return Optional.of(Fingerprint.read(table, file.name(), Fingerprint.MAX_BYTES));
        } catch (IOException _) {
            // Not proved, so the caller reloads, and that reports any lasting fault.
            return Optional.empty();
        }
    }
}
