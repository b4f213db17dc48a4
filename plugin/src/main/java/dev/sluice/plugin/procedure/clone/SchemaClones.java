package dev.sluice.plugin.procedure.clone;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_VERSION_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import com.google.inject.Inject;
import dev.sluice.log.history.TimeTravel;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.SchemaEntry;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.clone.CloneHistory;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.origin.CloneMode;
import dev.sluice.optimizeprocedure.origin.Origin;
import dev.sluice.plugin.ddl.Schemas;
import dev.sluice.plugin.metastore.TableNames;
import dev.sluice.plugin.procedure.AsOf;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Clones every Delta table of a schema. All of them are checked before the first is cloned. Each clone bears the run's mark
 * until the last is made, which is how a second run tells an interrupted one from targets that merely exist.
 */
final class SchemaClones {
    private static final Logger LOG = Logger.get(SchemaClones.class);

    private final Transactions transactions;
    private final ClonePlanner planner;
    private final Clones clones;

    record Request(String source, String target, CloneMode mode, AsOf asOf, boolean replace) {
        CloneRequest forTable(TableEntry table) {
            return new CloneRequest(
                    table.name(),
                    new SchemaTableName(target, table.name().getTableName()),
                    mode,
                    asOf,
                    Optional.empty(),
                    replace);
        }

        String mark() {
            return asOf.time().map(Instant::toString).orElse("latest");
        }
    }

    /** @param kept the targets that count as made */
    private record Work(List<CloneRequest> remaining, List<TableEntry> kept) {}

    @Inject
    SchemaClones(Transactions transactions, ClonePlanner planner, Clones clones) {
        this.transactions = transactions;
        this.planner = planner;
        this.clones = clones;
    }

    void run(ConnectorSession session, ConnectorAccessControl accessControl, Request request) {
        if (request.source().equals(request.target())) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT, "source_schema and target_schema are both " + request.source());
        }
        SluiceTransaction catalog = transactions.outsideTransaction(session);
        accessControl.checkCanShowTables(
                null, Schemas.get(catalog, request.source()).name());
        boolean isNew = catalog.metastore().getSchema(request.target()).isEmpty();
        if (isNew) {
            accessControl.checkCanCreateSchema(null, request.target(), Map.of());
        }
        Work work = work(
                session,
                accessControl,
                request,
                TableNames.in(catalog, request.source())
                        .sorted(Comparator.comparing(table -> table.name().getTableName()))
                        .toList());
        if (isNew) {
            catalog.metastore()
                    .createSchema(
                            new SchemaEntry(request.target(), Optional.empty()),
                            session.getUser(),
                            session.getQueryId());
        }
        List<ClonePlan> plans = new ArrayList<>();
        try {
            // Each table has its own Tables, which would otherwise keep every snapshot of the schema in memory.
            for (CloneRequest table : work.remaining()) {
                SluiceTransaction transaction = transactions.outsideTransaction(session);
                plans.add(
                        planner.plan(session, accessControl, transaction, table).inSchemaRun(request.mark()));
                clones.start(session, transaction, plans.getLast()).check();
            }
        } catch (TrinoException e) {
            if (isNew && catalog.metastore().listRelations(request.target()).isEmpty()) {
                catalog.metastore().dropSchema(request.target(), false);
            }
            throw e;
        }
        // Their sources may move on before a second run, which must keep them all the same.
        work.kept()
                .forEach(table ->
                        mark(new TableFolder(catalog.storage(session, table.location())), Optional.of(request.mark())));
        plans.forEach(plan -> clones.start(session, transactions.outsideTransaction(session), plan)
                .complete());
        Stream.concat(work.kept().stream(), plans.stream().map(ClonePlan::target))
                .forEach(table -> unmark(new TableFolder(catalog.storage(session, table.location()))));
    }

    private static void mark(TableFolder clone, Optional<String> run) {
        Origin.read(clone)
                .ifPresent(origin -> origin.asFinished().withSchemaRun(run).write(clone));
    }

    private static void unmark(TableFolder clone) {
        try {
            mark(clone, Optional.empty());
        } catch (TrinoException e) {
            LOG.warn(
                    e,
                    "The clone at %s is complete, but still looks like that of an interrupted clone_schema",
                    clone.uri());
        }
    }

    /** Leaves out the targets that are as this run would make them, and those that an interrupted one has made. */
    private Work work(
            ConnectorSession session, ConnectorAccessControl accessControl, Request request, List<TableEntry> sources) {
        List<CloneRequest> all = new ArrayList<>();
        List<CloneRequest> remaining = new ArrayList<>();
        List<TableEntry> kept = new ArrayList<>();
        boolean interrupted = false;
        for (TableEntry source : sources) {
            SluiceTransaction transaction = transactions.outsideTransaction(session);
            if (request.asOf()
                    .time()
                    .filter(time -> isCreatedAfter(transaction.latest(session, source), time))
                    .isPresent()) {
                continue;
            }
            CloneRequest table = request.forTable(source);
            Snapshot version = planner.authorize(session, accessControl, transaction, table);
            all.add(table);
            if (request.replace()
                    || !(transaction.metastore().getRelation(table.target()).orElse(null)
                            instanceof TableEntry target)) {
                remaining.add(table);
                continue;
            }
            Snapshot clone = transaction.latest(session, target);
            Optional<Origin> origin = Origin.linking(clone, version).filter(linked -> linked.mode() == request.mode());
            if (origin.flatMap(Origin::schemaRun).equals(Optional.of(request.mark()))
                    && CloneHistory.hasOnlyClones(clone)) {
                interrupted = true;
                kept.add(target);
            } else if (origin.isPresent() && CloneHistory.isUntouchedCloneOf(clone, version)) {
                kept.add(target);
            } else {
                remaining.add(table);
            }
        }
        // With nothing to complete, the targets are refused as any that exist.
        return remaining.isEmpty() && !interrupted ? new Work(all, List.of()) : new Work(remaining, kept);
    }

    private static boolean isCreatedAfter(Snapshot latest, Instant time) {
        try {
            TimeTravel.versionAt(latest, time);
            return false;
        } catch (TrinoException e) {
            // Without its first commit, the table may well have existed.
            return e.getErrorCode().equals(SLUICE_VERSION_NOT_FOUND.toErrorCode())
                    && !LogListing.list(latest.storage(), 0, 0).commits().isEmpty();
        }
    }
}
