package dev.sluice.log.transaction;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.files.ChunkBuilder;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.FileKeys;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.LogPaths;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Decides whether a change is still right after the commits that won the race against it. It judges by files, which the log
 * alone tells. Once that fails on a table with deletion vectors, a {@link Reconciler} judges all winners by rows instead.
 */
final class ConflictChecker {
    private static final ImmutableSet<ActionKind> KINDS = Sets.immutableEnumSet(
            ActionKind.COMMIT_INFO,
            ActionKind.METADATA,
            ActionKind.PROTOCOL,
            ActionKind.TXN,
            ActionKind.DOMAIN_METADATA,
            ActionKind.ADD,
            ActionKind.REMOVE);
    /** Bounds the winners' adds and removes that are held for a reconciler. */
    private static final int MAX_HELD_ACTIONS = 50_000;

    private final Snapshot read;
    private final StagedOperation change;
    private final IsolationLevel isolation;
    private final Set<String> touchedPaths;
    private final Set<String> appIds;
    private final Set<String> domains;
    private final CommitContext context;
    private final Rebases rebases;
    private final boolean reconcilable;
    /** The winners that the reconciler has not seen. */
    private final List<WinningCommit> held = new ArrayList<>();

    private long checkedVersion;
    private long fileActions;
    private Optional<TrinoException> conflictOverFiles = Optional.empty();
    private Optional<Reconciler> reconciler = Optional.empty();

    ConflictChecker(Snapshot read, StagedOperation change, CommitContext context, Rebases rebases) {
        this.read = read;
        this.change = change;
        this.context = context;
        this.rebases = rebases;
        this.reconcilable = isReconcilable(read.header(), change);
        this.isolation = IsolationLevel.of(change, read.header().configuration());
        // By path alone: two new deletion vectors for one file conflict, or the file would be listed twice.
        this.touchedPaths = Stream.concat(
                        change.actions(RemoveFile.class).map(RemoveFile::path),
                        change.actions(AddFile.class).map(AddFile::path))
                .map(LogPaths::key)
                .collect(toImmutableSet());
        this.appIds =
                change.actions(SetTransaction.class).map(SetTransaction::appId).collect(toImmutableSet());
        this.domains =
                change.actions(DomainMetadata.class).map(DomainMetadata::domain).collect(toImmutableSet());
        this.checkedVersion = read.version();
    }

    private static boolean isReconcilable(TableHeader table, StagedOperation change) {
        return table.supports(TableFeature.DELETION_VECTORS)
                && table.configuration().isEnabled(TableConfiguration.DELETION_VECTORS)
                && (change.kind().changesRows() || (change.kind() == OperationKind.OPTIMIZE && change.onlyRearranges()))
                && change.streamed().isEmpty()
                && change.reads().stream().allMatch(scan -> scan.rows().isPresent());
    }

    boolean awaitsFirstCheckOfRows() {
        return conflictOverFiles.isPresent() && reconciler.isEmpty();
    }

    /** For when the files have shown a conflict. */
    void checkRows() {
        if (reconciler.isEmpty()) {
            reconciler = Optional.of(context.reconciler(read, change).orElseThrow(conflictOverFiles::orElseThrow));
        }
        reconciler.get().follow(List.copyOf(held));
        held.clear();
    }

    /** The change as it must follow the version that was checked last. Only now is it certain to have no conflict. */
    StagedOperation rebase() {
        if (conflictOverFiles.isEmpty()) {
            return change;
        }
        checkRows();
        return rebases.next(change, reconciler.orElseThrow());
    }

    /**
     * Checks the commits up to a version that have not been checked yet, as far as the log tells.
     *
     * @param atHand commits that need not be fetched
     */
    void checkUpTo(Snapshot latest, Supplier<Map<Long, LogFile>> atHand) {
        boolean exclusive = change.kind().copiesVersion();
        boolean sameDefinition = change.isEmpty()
                // A mere line in the history is right after any commit to the same table.
                ? latest.header()
                        .metadata()
                        .id()
                        .equals(read.header().metadata().id())
                : latest.header().metadata().equals(read.header().metadata())
                        && allows(latest.header().protocol());
        // The headers tell a plain append all that it needs, so it reads no winner.
        boolean independent = !exclusive
                && (change.isEmpty()
                        || (change.isBlindAppend() && change.actions().stream().allMatch(AddFile.class::isInstance)));
        if (latest.version() > checkedVersion && !(sameDefinition && independent)) {
            Map<Long, LogFile> winners = new HashMap<>(atHand.get());
            if (!LongStream.rangeClosed(checkedVersion + 1, latest.version()).allMatch(winners::containsKey)) {
                read.table()
                        .log()
                        .list(checkedVersion + 1, latest.version())
                        .commits()
                        .forEach(winners::putIfAbsent);
            }
            for (long version = checkedVersion + 1; version <= latest.version(); version++) {
                if (!winners.containsKey(version)) {
                    throw new TrinoException(
                            TRANSACTION_CONFLICT,
                            "Version %s was committed and cleaned up while this transaction ran".formatted(version));
                }
                check(winners.get(version));
            }
        }
        if (!sameDefinition || latest.version() < checkedVersion) {
            throw new TrinoException(TRANSACTION_CONFLICT, "The table was re-created while this transaction ran");
        }
        checkedVersion = latest.version();
    }

    private boolean allows(Protocol winning) {
        Protocol planned = read.header().protocol();
        return winning.equals(planned)
                || (!change.has(Protocol.class)
                        && !change.has(Metadata.class)
                        && ProtocolChanges.isHarmless(planned, winning));
    }

    private void check(LogFile commit) {
        Winner winner = new Winner();
        JsonActionReader.read(read.table(), commit, KINDS, winner::accept);
        winner.added.flush();
        WinningCommit won = new WinningCommit(
                commit.version(),
                winner.info.text("operation").orElse("an unnamed operation"),
                winner.mayComeLater(),
                winner.heldRemoves,
                winner.heldAdds);
        if (winner.outright.isPresent()) {
            throw won.conflict(winner.outright.get());
        }
        conflictOverFiles = conflictOverFiles.or(() -> winner.conflict().map(won::conflict));
        if (mayReconcile()) {
            held.add(won);
        } else if (conflictOverFiles.isPresent()) {
            throw conflictOverFiles.get();
        }
    }

    private boolean mayReconcile() {
        return reconcilable && fileActions <= MAX_HELD_ACTIONS;
    }

    private Optional<String> anyRead(LiveChunk chunk, Predicate<String> path) {
        return change.reads().stream()
                .flatMap(scan -> scan.files().select(chunk).positions().stream().mapToObj(chunk.files()::path))
                .filter(path)
                .findAny();
    }

    /** One winning commit, streamed. */
    private final class Winner {
        private final FileKeys removedPaths = new FileKeys();
        private final ChunkBuilder added = new ChunkBuilder(this::judgeAdded);
        private final List<RemoveFile> heldRemoves = new ArrayList<>();
        private final List<AddFile> heldAdds = new ArrayList<>();
        private CommitInfo info = CommitInfo.NONE;
        private Optional<String> outright = Optional.empty();
        private Optional<String> sameFile = Optional.empty();
        private Optional<String> addedInReadRange = Optional.empty();
        private boolean removes;

        boolean accept(Action action) {
            switch (action) {
                case CommitInfo provenance -> info = provenance;
                case Metadata _ -> fail("changed the table's metadata");
                case Protocol protocol when !allows(protocol) -> fail("changed the table's protocol");
                case SetTransaction transaction
                when appIds.contains(transaction.appId()) ->
                    fail("recorded a batch of the same application, " + transaction.appId());
                case DomainMetadata domain
                when domains.contains(domain.domain()) -> fail("changed the same metadata domain, " + domain.domain());
                case RemoveFile remove -> {
                    noteIfTouched(remove.path());
                    hold(remove, heldRemoves);
                    removedPaths.add(remove.path(), Optional.empty());
                    removes = true;
                }
                case AddFile add -> {
                    noteIfTouched(add.path());
                    hold(add, heldAdds);
                    // Rearranged rows are no new rows: their old files were judged as removed.
                    if (add.dataChange()
                            && isolation != IsolationLevel.SNAPSHOT
                            && !change.reads().isEmpty()
                            && conflictOverFiles.isEmpty()
                            && addedInReadRange.isEmpty()) {
                        added.add(add);
                    }
                }
                default -> {}
            }
            return true;
        }

        private <T> void hold(T action, List<T> actions) {
            fileActions++;
            if (mayReconcile()) {
                actions.add(action);
            }
        }

        private void noteIfTouched(String path) {
            if (touchedPaths.contains(LogPaths.key(path)) || change.streamed().touches(path)) {
                sameFile = sameFile.or(() -> Optional.of("changed the same file, " + path));
            }
        }

        private void fail(String reason) {
            outright = outright.or(() -> Optional.of(reason));
        }

        private void judgeAdded(List<AddFile> files) {
            addedInReadRange = addedInReadRange.or(() -> anyRead(new LiveChunk(new FileChunk(files)), _ -> true));
        }

        /** Under WriteSerializable a blind append counts as having come after this change. */
        boolean mayComeLater() {
            return isolation == IsolationLevel.WRITE_SERIALIZABLE
                    && info.isBlindAppend().orElse(false)
                    && !change.has(Metadata.class);
        }

        Optional<String> conflict() {
            return sameFile.or(() -> addedInReadRange
                            .filter(_ -> !mayComeLater())
                            .map(path -> "added rows that this transaction would have read, in " + path))
                    .or(() -> removedAndRead().map(path -> "removed a file that this transaction read, " + path))
                    .or(() -> Optional.of("%s allows no other commit meanwhile"
                                    .formatted(change.kind().historyName()))
                            .filter(_ -> change.kind().copiesVersion()));
        }

        private Optional<String> removedAndRead() {
            if (!removes || change.reads().isEmpty()) {
                return Optional.empty();
            }
            AtomicReference<String> found = new AtomicReference<>();
            read.scanAll(chunk -> anyRead(chunk, path -> removedPaths.contains(path, Optional.empty()))
                    .ifPresent(found::set));
            return Optional.ofNullable(found.get());
        }
    }
}
