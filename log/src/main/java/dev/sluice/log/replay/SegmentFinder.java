package dev.sluice.log.replay;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_TABLE;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_VERSION_NOT_FOUND;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.table.DeltaTable;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Chooses the files of a version, and chooses again when one of them turns out to be damaged or gone. */
public final class SegmentFinder {
    private static final Logger LOG = Logger.get(SegmentFinder.class);
    /** If that many checkpoints all lead to a contradiction, the fault lies elsewhere. */
    private static final int MAX_SUSPECTS = 3;

    private SegmentFinder() {}

    /** @param proof the file that shows this version in the listing */
    public record Found(LogSegment segment, LogFile proof) {}

    /** @param listing from the segment's start or earlier, up to the version that was asked for or further */
    public record Survey(Found found, LogListing listing, Optional<LastCheckpoint> hint) {}

    /** @param version a version, or {@link LogListing#LATEST} */
    public static Found find(DeltaTable table, long version) {
        return survey(table, version).found();
    }

    public static Survey survey(DeltaTable table, long version) {
        Optional<LastCheckpoint> hint = LastCheckpoint.of(table);
        LogListing recent = table.log()
                .list(
                        hint.map(LastCheckpoint::version)
                                .filter(start -> start <= version)
                                .orElse(0L),
                        version);
        Optional<Found> found = choose(recent, version, Set.of());
        Set<String> doubted = found.flatMap(first -> first.segment().checkpoint()).stream()
                .filter(checkpoint ->
                        hint.filter(last -> last.recordsAnotherSize(checkpoint)).isPresent())
                .map(Checkpoint::name)
                .collect(toImmutableSet());
        if (found.isPresent() && doubted.isEmpty()) {
            return new Survey(found.get(), recent, hint);
        }
        // Listed twice without a hint too: a folder that is being written can show a commit without the one before it.
        LogListing whole = table.log().listAll();
        return new Survey(
                choose(whole, version, doubted)
                        .or(() -> choose(whole, version, Set.of()))
                        .orElseThrow(() -> explain(table, whole, hint, version)),
                whole,
                hint);
    }

    /** Reads a version from the given files, or failing that from any others that the log has for it. */
    public static <T> T readWithFallback(DeltaTable table, Found first, Function<Found, T> reader) {
        long version = first.segment().version();
        Set<String> unusable = new HashSet<>();
        DamagedLogException firstFailure = null;
        int suspects = 0;
        Found next = first;
        while (true) {
            try {
                return reader.apply(next);
            } catch (DamagedLogException e) {
                firstFailure = requireNonNullElse(firstFailure, e);
                if (!unusable.add(e.fileName()) || (e.isOnlySuspected() && ++suspects == MAX_SUSPECTS)) {
                    throw firstFailure;
                }
                Optional<Found> other = choose(table.log().list(0, version), version, unusable)
                        .filter(found -> isSameLog(first, found));
                if (other.isEmpty()) {
                    throw firstFailure;
                }
                LOG.warn("%s. Reading version %s without it", e.getMessage(), version);
                next = other.get();
            }
        }
    }

    /**
     * Within {@link #readWithFallback}, rejects a checkpoint that has another number of actions than its hint, which is
     * all that some writers record. That is no proof, since others count otherwise, so it stays if nothing can replace it.
     */
    public static void checkActionCount(DeltaTable table, LogSegment segment, LastCheckpoint hint, long actions) {
        Checkpoint checkpoint = segment.checkpoint().orElseThrow();
        if (hint.version() == checkpoint.version()
                && hint.actions().orElse(actions) != actions
                && choose(table.log().list(0, segment.version()), segment.version(), Set.of(checkpoint.name()))
                        .isPresent()) {
            throw DamagedLogException.contradiction(
                    segment,
                    "The checkpoint %s has %s actions, but %s says %s. Restore the checkpoint from a backup. If it is right as it is, delete the other file"
                            .formatted(
                                    table.logFile(checkpoint.name()),
                                    actions,
                                    table.logFile(LastCheckpoint.NAME),
                                    hint.actions().orElseThrow()));
        }
    }

    private static boolean isSameLog(Found first, Found other) {
        return !first.proof().name().equals(other.proof().name())
                || first.proof().looksLike(other.proof());
    }

    private static Optional<Found> choose(LogListing listing, long version, Set<String> unusable) {
        long target = version == LogListing.LATEST ? listing.latestVersion().orElse(0) : version;
        return listing.fileOf(target)
                .flatMap(proof -> listing.segment(target, unusable).map(segment -> new Found(segment, proof)));
    }

    /** @param whole a listing of the whole log */
    public static TrinoException noSuchVersion(LogListing whole, long version) {
        return new TrinoException(
                SLUICE_VERSION_NOT_FOUND, "Version %s does not exist%s".formatted(version, range(whole)));
    }

    private static String range(LogListing whole) {
        return whole.earliestVersion().isEmpty()
                ? ""
                : ": the earliest is %s, and the latest is %s"
                        .formatted(
                                whole.earliestVersion().getAsLong(),
                                whole.latestVersion().orElseThrow());
    }

    private static TrinoException explain(
            DeltaTable table, LogListing whole, Optional<LastCheckpoint> hint, long version) {
        if (whole.latestVersion().isEmpty()) {
            return new TrinoException(
                    SLUICE_INVALID_TABLE,
                    "No Delta log found: %s has no commit and no checkpoint"
                            .formatted(table.storage().logDirectory()));
        }
        long latest = whole.latestVersion().getAsLong();
        if (version != LogListing.LATEST && version > latest) {
            return noSuchVersion(whole, version);
        }
        long gap = whole.firstGap(Math.min(version, latest));
        if (gap == 0 && !whole.checkpoints().isEmpty()) {
            return new TrinoException(
                    SLUICE_VERSION_NOT_FOUND, "Version %s is no longer in the log%s".formatted(version, range(whole)));
        }
        if (gap == 0 && !whole.commits().isEmpty()) {
            long start =
                    hint.map(LastCheckpoint::version).orElse(whole.commits().firstKey());
            return new TrinoException(
                    SLUICE_INVALID_LOG,
                    "The log has a gap: the commit %s is missing, and no checkpoint such as %s stands in for it. Restore either from a backup"
                            .formatted(table.logFile(LogFile.commitName(0)), LogFile.checkpointName(start)));
        }
        return DamagedLogException.gap(table.storage(), gap);
    }
}
