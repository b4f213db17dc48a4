package dev.sluice.plugin.unity;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_METASTORE_ERROR;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import com.google.common.collect.ImmutableSet;
import dev.sluice.log.managed.CatalogState;
import dev.sluice.log.managed.CommitCatalog;
import dev.sluice.log.managed.StagedCommit;
import dev.sluice.log.managed.Verdict;
import dev.sluice.log.table.DefinitionChange;
import dev.sluice.log.table.TableRequirements;
import dev.sluice.metastore.Registration;
import dev.sluice.plugin.unity.api.CommitsApi;
import dev.sluice.plugin.unity.api.NamesApi;
import dev.sluice.plugin.unity.api.UnityException;
import dev.sluice.plugin.unity.api.UnityTable;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Unity Catalog as the judge of one table's commits. */
final class UnityCommits implements CommitCatalog {
    private static final ImmutableSet<String> REQUIRED_FEATURES =
            ImmutableSet.of("deletionVectors", "v2Checkpoint", "vacuumProtocolCheck");

    private final NamesApi names;
    private final CommitsApi commits;
    private final Registration table;
    private final Supplier<Optional<TableRequirements>> reservation;

    /** @param reservation what the catalog asked for when it reserved the table's place, until the table is created */
    UnityCommits(
            NamesApi names, CommitsApi commits, Registration table, Supplier<Optional<TableRequirements>> reservation) {
        this.names = names;
        this.commits = commits;
        this.table = table;
        this.reservation = reservation;
    }

    @Override
    public Optional<CatalogState> load() {
        // First, since the table may be created just after the catalog has answered.
        boolean isReserved = reservation.get().isPresent();
        Optional<UnityTable> found = names.loadTable(table.schema(), table.table())
                .filter(named -> named.id().equals(table.id()));
        if (found.isEmpty() && !isReserved) {
            throw gone(null);
        }
        return found.map(
                named -> named.log()
                        .flatMap(UnityTable.LogFacts::state)
                        .orElseThrow(
                                () -> new TrinoException(
                                        SLUICE_METASTORE_ERROR,
                                        "Unity Catalog manages the table, but does not tell its latest version through the Delta API")));
    }

    @Override
    public Verdict propose(StagedCommit commit, DefinitionChange change) {
        try {
            commits.addCommit(table, commit, change);
            return new Verdict.Accepted();
        } catch (UnityException e) {
            if (e.is("CommitVersionConflictException")) {
                return new Verdict.VersionTaken();
            }
            if (e.mayPass()) {
                return e.isBusy() ? new Verdict.Busy(e) : new Verdict.Unknown(e);
            }
            throw e.isNotFound() || e.is(CommitsApi.REQUIREMENT_UNMET) ? gone(e) : e;
        }
    }

    @Override
    public void reportPublished(long version) {
        commits.reportPublished(table, version);
    }

    /** Only a reservation tells them, so a table that exists is held to those of the catalog's specification. */
    @Override
    public TableRequirements requirements() {
        return reservation
                .get()
                .orElseGet(() -> new TableRequirements(
                        REQUIRED_FEATURES,
                        Map.of(
                                "io.unitycatalog.tableId", table.id(),
                                "delta.checkpointPolicy", "v2",
                                "delta.checkpoint.writeStatsAsJson", "true",
                                "delta.checkpoint.writeStatsAsStruct", "true",
                                "delta.enableDeletionVectors", "true")));
    }

    private TrinoException gone(@Nullable UnityException cause) {
        return new TrinoException(
                TRANSACTION_CONFLICT,
                "%s.%s was dropped or renamed in Unity Catalog while this transaction ran"
                        .formatted(table.schema(), table.table()),
                cause);
    }
}
