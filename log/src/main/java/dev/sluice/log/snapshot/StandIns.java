package dev.sluice.log.snapshot;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.checkpoint.read.CheckpointReader;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.table.DeltaTable;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;

/** Proves that a checkpoint stands for its version, before it is trusted with what cannot be undone. */
public final class StandIns {
    private StandIns() {}

    /**
     * Reads all of a checkpoint, and holds it against its version's checksum. Without one, it is held against the files
     * that it is about to replace.
     *
     * @param listing of the whole log up to the checkpoint or further
     */
    public static void check(DeltaTable table, LogListing listing, Checkpoint checkpoint, Parallel parallel) {
        long version = checkpoint.version();
        LogSegment alone = new LogSegment(version, Optional.of(checkpoint), List.of());
        HeaderReader header = new HeaderReader(table, alone, new HeaderBuilder(ZoneOffset.UTC));
        Optional<HeaderReader.Checked> checksum = HeaderReader.Checked.read(table, listing, version, version);
        header.read(() -> checksum, parallel);
        new CheckpointReader(table, checkpoint, parallel).readFileActions(ActionKind.REMOVE, _ -> {});
        FileTotals totals = count(table, alone, parallel);
        header.counts()
                .ifPresentOrElse(
                        counts -> counts.check(table, alone, totals),
                        () -> listing.segment(
                                        version,
                                        listing.checkpoints().stream()
                                                .filter(other -> other.version() == version)
                                                .map(Checkpoint::name)
                                                .collect(toImmutableSet()))
                                .ifPresent(
                                        replaced -> checkSame(table, alone, totals, count(table, replaced, parallel))));
    }

    /** Holds a segment whose checkpoint is new to us against the files that its version is known to have. */
    static void check(DeltaTable table, LogSegment segment, String tableId, FileTotals known, Parallel parallel) {
        CheckpointReader reader =
                new CheckpointReader(table, segment.checkpoint().orElseThrow(), parallel);
        boolean ofTable = reader.readTableActions().stream()
                .anyMatch(action ->
                        action instanceof Metadata metadata && metadata.id().equals(tableId));
        if (!ofTable || !reader.sawSeal()) {
            checkSame(table, segment, count(table, segment, parallel), known);
        }
    }

    private static void checkSame(DeltaTable table, LogSegment segment, FileTotals found, FileTotals known) {
        if (!found.hasSameFilesAs(known)) {
            throw DamagedLogException.contradiction(
                    segment,
                    "The files %s in %s give %s, but version %s has %s. Restore the damaged one from a backup, or delete the checkpoint if the commits before it are still there"
                            .formatted(
                                    segment.describe(),
                                    table.storage().logDirectory(),
                                    found.describe(),
                                    segment.version(),
                                    known.describe()));
        }
    }

    private static FileTotals count(DeltaTable table, LogSegment segment, Parallel parallel) {
        return FileTotals.of(consumer -> new FileReplay(table, parallel).replay(segment, consumer));
    }
}
