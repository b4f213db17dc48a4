package dev.sluice.log.snapshot;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.CheckpointMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Seal;
import dev.sluice.log.checkpoint.read.CheckpointReader;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.table.DeltaTable;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** Reads all of a segment but its files into a header, and holds that against the seals and the version checksum. */
final class HeaderReader {
    private static final ImmutableSet<ActionKind> KINDS =
            Sets.immutableEnumSet(ActionKind.PROTOCOL, ActionKind.METADATA, ActionKind.TXN, ActionKind.DOMAIN_METADATA);

    private final DeltaTable table;
    private final LogSegment segment;
    private final HeaderBuilder header;
    private boolean sealed = true;
    private long estimatedActions;
    private OptionalLong checkpointActions = OptionalLong.empty();
    private Optional<VersionChecksum.Counts> counts = Optional.empty();

    /** A checksum, and the commit that the log has at its version. */
    record Checked(VersionChecksum checksum, Optional<LogFile> commit) {
        /** The newest that a listing shows in a range of versions. */
        static Optional<Checked> read(DeltaTable table, LogListing listing, long fromVersion, long toVersion) {
            return Optional.ofNullable(listing.checksums().floor(toVersion))
                    .filter(version -> version >= fromVersion)
                    .flatMap(version -> VersionChecksum.read(table, version))
                    .map(checksum -> new Checked(
                            checksum, Optional.ofNullable(listing.commits().get(checksum.version()))));
        }
    }

    /** @param header empty, or the version that the segment's commits follow */
    HeaderReader(DeltaTable table, LogSegment segment, HeaderBuilder header) {
        this.table = table;
        this.segment = segment;
        this.header = header;
    }

    /** @param checksum of any version in the segment. It is asked for late, so that it can be fetched meanwhile */
    TableHeader read(Supplier<Optional<Checked>> checksum, Parallel parallel) {
        segment.checkpoint().ifPresent(checkpoint -> {
            CheckpointReader reader = new CheckpointReader(table, checkpoint, parallel);
            List<Action> actions = reader.readTableActions();
            actions.forEach(header::apply);
            sealed = reader.sawSeal();
            estimatedActions = reader.estimatedActions();
            if (!sealed && actions.stream().noneMatch(CheckpointMetadata.class::isInstance)) {
                checkpointActions = OptionalLong.of(reader.rowCount());
            }
            checksum.get()
                    .filter(found -> found.checksum().version() == checkpoint.version())
                    .ifPresent(found -> check(found.checksum(), found.commit(), false));
        });
        for (LogFile delta : segment.deltas()) {
            apply(delta);
            checksum.get()
                    .filter(found -> found.checksum().version() == delta.version())
                    .ifPresent(
                            found -> check(found.checksum(), Optional.of(delta).filter(LogFile::isCommit), true));
        }
        return header.build(table.storage(), segment.version());
    }

    /** Whether each file that was read has shown by itself that it is what Sluice wrote. */
    boolean wasSealed() {
        return sealed;
    }

    /** About how many actions the checkpoint has with its sidecars; zero without one. */
    long estimatedActions() {
        return estimatedActions;
    }

    /** How many actions the checkpoint has. Empty if it shows its own version, or a checksum has vouched for it. */
    OptionalLong unprovedCheckpointActions() {
        return counts.isPresent() ? OptionalLong.empty() : checkpointActions;
    }

    /** What the checksum says of the files, if it is this table's. */
    Optional<VersionChecksum.Counts> counts() {
        return counts;
    }

    private void apply(LogFile delta) {
        Optional<Seal> seal = JsonActionReader.readAll(table, delta, KINDS, header::apply);
        sealed &= seal.isPresent();
        Optional<String> tableId = header.metadata().map(Metadata::id);
        if (seal.isPresent() && tableId.isPresent() && !seal.get().isOfTable(tableId.get())) {
            LogSegment read = segment.upTo(delta.version()).orElseThrow();
            throw DamagedLogException.contradiction(
                    read,
                    "The commit %s was made for another table than the log before it. One of the files %s does not belong here: restore it from a backup, or delete the commit if it is the last"
                            .formatted(table.logFile(delta.name()), read.describe()));
        }
    }

    /** @param atHand whether reading the commit again is cheap */
    private void check(VersionChecksum checksum, Optional<LogFile> commit, boolean atHand) {
        boolean ofTable = header.metadata()
                .filter(metadata -> checksum.isOfTable(metadata.id()))
                .isPresent();
        Supplier<Boolean> ofCommit = () -> checksum.transactionId().isPresent()
                && checksum.transactionId()
                        .equals(commit.flatMap(
                                file -> LoggedCommit.read(table, file).info().text(VersionChecksum.TRANSACTION_ID)));
        if (!ofTable && !ofCommit.get()) {
            return;
        }
        if (checksum.sealed() && atHand && commit.isPresent() && !ofCommit.get()) {
            throw new TrinoException(
                    SLUICE_INVALID_LOG,
                    "The commit %s is not the one that Sluice made and described in %s: it was damaged, or overwritten by a writer that does not commit atomically. Restore it from a backup. To go on without it, delete that checksum and call system.flush_metadata_cache"
                            .formatted(
                                    table.logFile(commit.get().name()),
                                    table.logFile(LogFile.checksumName(checksum.version()))));
        }
        checksum.check(table, segment.upTo(checksum.version()).orElseThrow(), header);
        counts = Optional.of(checksum.counts());
    }
}
