package dev.sluice.optimizeprocedure.restore;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.sluice.datafile.rules.IdentityMarks;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.checkpoint.read.CheckpointReader;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.transaction.RowIds;
import dev.sluice.optimizeprocedure.job.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * How far a table has ever counted its identity values and row ids, for a commit that gives it another version's
 * definition. The current version alone does not tell: a replacement may have dropped a counter or restarted it.
 */
public final class HighWaterMarks {
    private static final ImmutableSet<ActionKind> KINDS =
            Sets.immutableEnumSet(ActionKind.METADATA, ActionKind.DOMAIN_METADATA);
    private static final int COMMITS_AT_ONCE = 64;

    private final Snapshot current;
    private final TableHeader wanted;
    private final IdentityMarks identities;
    private final boolean countsRows;
    private final boolean countsAnything;
    private long lastRowId = -1;
    private boolean rowIdsWereDropped;

    private HighWaterMarks(Snapshot current, TableHeader wanted) {
        this.current = current;
        this.wanted = wanted;
        this.identities = new IdentityMarks(wanted.schema().struct());
        this.countsRows = wanted.supports(TableFeature.ROW_TRACKING);
        this.countsAnything = countsRows || !identities.hasMetAll();
        pass(current.header());
    }

    /** Reads every commit since the table's own earlier version. */
    static HighWaterMarks forRestore(Snapshot current, Snapshot wanted, Job job) {
        HighWaterMarks marks = new HighWaterMarks(current, wanted.header());
        marks.pass(wanted.header());
        marks.readBack(wanted.version() + 1, () -> marks.countsAnything, job);
        return marks;
    }

    /** Reads back to the last version that had the counters of the other table, so a replica's refresh reads nothing. */
    public static HighWaterMarks forClone(Snapshot target, TableHeader source, Job job) {
        HighWaterMarks marks = new HighWaterMarks(target, source);
        marks.readBack(0, () -> !marks.identities.hasMetAll() || (marks.countsRows && marks.lastRowId < 0), job);
        return marks;
    }

    /** Moves the identity columns of the wanted schema past every value that was given out. */
    Metadata applyTo(Metadata metadata) {
        DeltaStruct schema = identities.schema();
        return schema.equals(wanted.schema().struct()) ? metadata : metadata.withSchema(schema);
    }

    /** Present if the current version has forgotten row ids that were given out. */
    Optional<DomainMetadata> rowIdMark() {
        return countsRows && lastRowId > RowIds.highWaterMark(current.header())
                ? Optional.of(RowIds.domain(lastRowId))
                : Optional.empty();
    }

    /** Whether row tracking was dropped meanwhile, so that the ids of current files may be those of earlier ones. */
    boolean rowIdsWereDropped() {
        return rowIdsWereDropped;
    }

    private void readBack(long firstVersion, BooleanSupplier isNeeded, Job job) {
        if (!isNeeded.getAsBoolean()) {
            return;
        }
        LogListing log = current.table().log().list(firstVersion, current.version());
        for (List<LogFile> commits :
                Iterables.partition(log.commits().descendingMap().values(), COMMITS_AT_ONCE)) {
            if (isNeeded.getAsBoolean()) {
                job.check();
                job.parallel().map(commits, this::read).forEach(actions -> actions.forEach(this::pass));
            }
        }
        for (Checkpoint checkpoint : log.checkpoints()) {
            // It stands for commits that were cleaned up.
            if (isNeeded.getAsBoolean()
                    && checkpoint.version() > firstVersion
                    && !log.commits().containsKey(checkpoint.version() - 1)) {
                new CheckpointReader(current.table(), checkpoint, job.parallel())
                        .readTableActions()
                        .forEach(this::pass);
            }
        }
    }

    private List<Action> read(LogFile commit) {
        List<Action> actions = new ArrayList<>();
        JsonActionReader.read(current.table(), commit, KINDS, actions::add);
        return actions;
    }

    private void pass(TableHeader header) {
        identities.pass(header.schema().struct());
        header.domains().values().forEach(this::pass);
    }

    private void pass(Action action) {
        // Other schemas need not even be valid.
        if (action instanceof Metadata metadata && metadata.schemaString().contains(DeltaField.IDENTITY_START)) {
            identities.pass(DeltaStruct.fromJson(metadata.schemaString()));
        } else if (countsRows
                && action instanceof DomainMetadata domain
                && domain.domain().equals(RowIds.DOMAIN)) {
            if (domain.removed()) {
                rowIdsWereDropped = true;
            } else {
                lastRowId = Math.max(lastRowId, RowIds.highWaterMark(domain));
            }
        }
    }
}
