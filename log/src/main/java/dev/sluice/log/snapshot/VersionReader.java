package dev.sluice.log.snapshot;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.log.replay.SegmentFinder;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.snapshot.HeaderReader.Checked;
import dev.sluice.log.table.DeltaTable;
import io.trino.filesystem.Location;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Reads versions from a log, and holds each against what this process has seen of that log before. */
final class VersionReader {
    /** Each takes about a kilobyte. */
    private static final int MAX_SEEN_LOGS = 20_000;

    private final SnapshotResources resources;
    private final Cache<Location, SeenLog> seenLogs = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MAX_SEEN_LOGS)
            .build();

    private record Reading(HeldVersion version, List<LogFile> deltas) {}

    VersionReader(SnapshotResources resources) {
        this.resources = resources;
    }

    void remember(DeltaTable table, SeenLog seen) {
        seenLogs.asMap().merge(table.root(), seen, SeenLog::plus);
    }

    void forget(DeltaTable table) {
        seenLogs.invalidate(table.root());
    }

    void forgetAll() {
        seenLogs.invalidateAll();
    }

    /** The log from a held version on, if that version and the other commits that were seen are still part of it. */
    Optional<LogListing> listFrom(DeltaTable table, long wanted, @Nullable HeldVersion known) {
        if (known == null) {
            return Optional.empty();
        }
        String tableId = known.header().metadata().id();
        // Before the listing, which need not show what is seen later.
        Optional<SeenLog> seen = seen(table).filter(log -> log.tableId().equals(tableId));
        Optional<LogListing> listing = known.files()
                .proof()
                .listOnward(
                        table, seen.map(SeenLog::firstVersion).orElse(LogListing.LATEST), wanted, resources.parallel())
                .filter(listed -> seen.stream().allMatch(log -> log.isIn(table, listed, wanted)));
        if (wanted == LogListing.LATEST) {
            listing.ifPresent(listed -> LogEnd.check(table, listed, Optional.empty(), tableId));
        }
        return listing;
    }

    private Optional<SeenLog> seen(DeltaTable table) {
        return Optional.ofNullable(seenLogs.getIfPresent(table.root()));
    }

    /** Applies the newer commits of a listing, unless one is missing or damaged. */
    Optional<HeldVersion> advance(DeltaTable table, long wanted, HeldVersion known, LogListing listing) {
        long version = listing.latestVersion().orElseThrow();
        long first = known.header().version() + 1;
        if (version < first) {
            return Optional.of(known);
        }
        try {
            return listing.deltas(first, version, Set.of())
                    .map(listed -> resources.alongside(() -> Checked.read(table, listing, first, version), checksum -> {
                        List<LogFile> deltas = resources.prefetch(table, listed);
                        VersionProof proof =
                                new VersionProof(table, listing.fileOf(version).orElseThrow(), deltas);
                        HeldVersion next = apply(table, known, proof, deltas, checksum);
                        if (wanted == LogListing.LATEST) {
                            remember(table, SeenLog.of(next, deltas));
                        }
                        return next;
                    }));
        } catch (DamagedLogException _) {
            // A newer checkpoint may make the file needless.
            return Optional.empty();
        }
    }

    HeldVersion apply(
            DeltaTable table,
            HeldVersion known,
            VersionProof proof,
            List<LogFile> deltas,
            Supplier<Optional<Checked>> checksum) {
        HeaderReader reader = new HeaderReader(
                table,
                new LogSegment(proof.file().version(), Optional.empty(), deltas),
                new HeaderBuilder(Optional.of(known.header())));
        TableHeader header = reader.read(checksum, resources.parallel());
        header.checkReachedRightly(table);
        return new HeldVersion(header, known.files().advance(table, header, proof, deltas, reader), known.lineage());
    }

    /** Reads a version anew. */
    HeldVersion read(DeltaTable table, long version) {
        Optional<SeenLog> seen = seen(table);
        return resources.alongside(
                () -> seen.flatMap(log -> log.findChanged(table, version, resources.parallel())), changed -> {
                    SegmentFinder.Survey survey = SegmentFinder.survey(table, version);
                    Reading read = read(table, survey);
                    TableHeader header = read.version().header();
                    header.checkReachedRightly(table);
                    seen.ifPresent(log -> log.check(table, header, version, changed.get()));
                    if (version == LogListing.LATEST) {
                        LogEnd.check(
                                table,
                                survey.listing(),
                                survey.hint(),
                                header.metadata().id());
                        seenLogs.asMap()
                                .merge(
                                        table.root(),
                                        SeenLog.of(read.version(), read.deltas()),
                                        (before, now) ->
                                                before.onlyAfter(now.version()).plus(now));
                    }
                    return read.version();
                });
    }

    private Reading read(DeltaTable table, SegmentFinder.Survey survey) {
        LogSegment first = survey.found().segment();
        return resources.alongside(
                () -> Checked.read(table, survey.listing(), first.firstVersion(), first.version()),
                checksum -> SegmentFinder.readWithFallback(table, survey.found(), found -> {
                    LogSegment segment = resources.prefetch(table, found.segment());
                    VersionProof proof = new VersionProof(table, found.proof(), segment.deltas());
                    HeaderReader reader = new HeaderReader(table, segment, new HeaderBuilder(resources.zone()));
                    TableHeader header = reader.read(checksum, resources.parallel());
                    CheckedReplay.Evidence evidence = new CheckedReplay.Evidence(
                            reader.counts(),
                            survey.hint()
                                    .filter(hint ->
                                            hint.mayBeOfTable(header.metadata().id())));
                    evidence.hint()
                            .ifPresent(hint -> reader.unprovedCheckpointActions()
                                    .ifPresent(
                                            actions -> SegmentFinder.checkActionCount(table, segment, hint, actions)));
                    VersionFiles files = new VersionFiles(
                            resources,
                            header,
                            proof,
                            segment,
                            evidence,
                            reader.wasSealed(),
                            new DeferredFiles(
                                    reader.estimatedActions(),
                                    segment.checkpoint().filter(_ -> reader.wasSealed())));
                    return new Reading(new HeldVersion(header, files, new Lineage()), segment.deltas());
                }));
    }
}
