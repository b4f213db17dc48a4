package dev.sluice.log.testing;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_METASTORE_ERROR;

import dev.sluice.log.managed.CatalogState;
import dev.sluice.log.managed.CommitCatalog;
import dev.sluice.log.managed.StagedCommit;
import dev.sluice.log.managed.Verdict;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DefinitionChange;
import dev.sluice.log.table.Maintenance;
import dev.sluice.log.table.TableRequirements;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** The catalog of one table, with faults that a test can script. The table counts as created once it has a version 0. */
public final class MemoryCatalog implements CommitCatalog {
    public static final String ID_PROPERTY = "catalog.tableId";
    public static final int MAX_UNPUBLISHED = 3;

    public enum Call {
        LOAD,
        PROPOSE,
        REPORT
    }

    public enum Fault {
        NONE,
        REQUEST_LOST,
        REPLY_LOST,
        /** It gets no reply, and is carried out just before the next proposal. */
        LATE,
        /** A proxy sends it twice, and passes on the second reply. */
        REPEATED,
        THROTTLED,
        REFUSED
    }

    private final TableStorage storage;
    private final NavigableMap<Long, StagedCommit> unpublished = new TreeMap<>();
    private final List<DefinitionChange> changes = new ArrayList<>();
    private final List<Call> calls = new ArrayList<>();
    private final List<Runnable> late = new ArrayList<>();
    private Set<Maintenance> allowed = EnumSet.allOf(Maintenance.class);
    private Function<Call, Fault> faults = _ -> Fault.NONE;
    private long latest;

    public MemoryCatalog(TableStorage storage) {
        this.storage = storage;
    }

    public synchronized void setFaults(Function<Call, Fault> faults) {
        this.faults = faults;
    }

    public synchronized void allow(Set<Maintenance> allowed) {
        this.allowed = allowed;
    }

    /** Those since the last time that this was asked. */
    public synchronized List<Call> takeCalls() {
        List<Call> taken = List.copyOf(calls);
        calls.clear();
        return taken;
    }

    public synchronized Set<Long> unpublished() {
        return Set.copyOf(unpublished.keySet());
    }

    /** One for each accepted commit. */
    public synchronized List<DefinitionChange> changes() {
        return List.copyOf(changes);
    }

    @Override
    public synchronized Optional<CatalogState> load() {
        if (begin(Call.LOAD) != Fault.NONE) {
            throw failure();
        }
        return latest > 0 || isPublished(0)
                ? Optional.of(new CatalogState(latest, List.copyOf(unpublished.values()), allowed))
                : Optional.empty();
    }

    @Override
    public synchronized Verdict propose(StagedCommit commit, DefinitionChange change) {
        late.forEach(Runnable::run);
        late.clear();
        Verdict unknown = new Verdict.Unknown(new IOException("no reply"));
        return switch (begin(Call.PROPOSE)) {
            case NONE -> decide(commit, change);
            case REQUEST_LOST -> unknown;
            case REPLY_LOST -> {
                decide(commit, change);
                yield unknown;
            }
            case LATE -> {
                late.add(() -> decide(commit, change));
                yield unknown;
            }
            case REPEATED -> {
                decide(commit, change);
                yield decide(commit, change);
            }
            case THROTTLED -> new Verdict.Busy(new IOException("too many requests"));
            case REFUSED -> throw failure();
        };
    }

    private Verdict decide(StagedCommit commit, DefinitionChange change) {
        checkArgument(commit.version() <= latest + 1, "A version is skipped");
        if (commit.version() <= latest) {
            return new Verdict.VersionTaken();
        }
        if (unpublished.size() == MAX_UNPUBLISHED) {
            return new Verdict.Busy(new IOException("too many unpublished commits"));
        }
        latest++;
        unpublished.put(latest, commit);
        changes.add(change);
        return new Verdict.Accepted();
    }

    @Override
    public synchronized void reportPublished(long version) {
        Fault fault = begin(Call.REPORT);
        if (fault == Fault.NONE || fault == Fault.REPLY_LOST) {
            Set<Long> forgotten = unpublished.headMap(version, true).keySet();
            if (!forgotten.stream().allMatch(this::isPublished)) {
                throw new AssertionError("Reported, and not published: " + forgotten);
            }
            forgotten.clear();
        }
        if (fault != Fault.NONE) {
            throw failure();
        }
    }

    @Override
    public TableRequirements requirements() {
        return new TableRequirements(
                Set.of("v2Checkpoint", "vacuumProtocolCheck"),
                Map.of(
                        "delta.checkpointPolicy",
                        "v2",
                        ID_PROPERTY,
                        storage.root().path()));
    }

    private boolean isPublished(long version) {
        return SideFiles.shared(storage)
                .readBytes(LogFile.commitName(version), 1)
                .isPresent();
    }

    private Fault begin(Call call) {
        calls.add(call);
        return faults.apply(call);
    }

    private static TrinoException failure() {
        return new TrinoException(SLUICE_METASTORE_ERROR, "The catalog says no");
    }
}
