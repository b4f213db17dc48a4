package dev.sluice.plugin.clone;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_VERSION_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import com.google.inject.Inject;
import dev.sluice.log.history.TimeTravel;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.SchemaEntry;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.clone.CloneMode;
import dev.sluice.optimizeprocedure.clone.Origin;
import dev.sluice.plugin.catalog.Tables;
import dev.sluice.plugin.catalog.Transactions;
import dev.sluice.plugin.ddl.Schemas;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Clones every Delta table of a schema. All of them are checked before the first is cloned. */
final class SchemaClones {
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
    }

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
        Tables catalog = transactions.outsideTransaction(session);
        accessControl.checkCanShowTables(
                null, Schemas.get(catalog, request.source()).name());
        boolean isNew = catalog.metastore().getSchema(request.target()).isEmpty();
        if (isNew) {
            accessControl.checkCanCreateSchema(null, request.target(), Map.of());
        }
        List<CloneRequest> remaining = remaining(
                session,
                accessControl,
                request,
                TableNames.in(catalog, request.source()).toList());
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
            for (CloneRequest table : remaining) {
                Tables tables = transactions.outsideTransaction(session);
                plans.add(planner.plan(session, accessControl, tables, table));
                clones.start(session, tables, plans.getLast()).check();
            }
        } catch (TrinoException e) {
            if (isNew && catalog.metastore().listRelations(request.target()).isEmpty()) {
                catalog.metastore().dropSchema(request.target(), false);
            }
            throw e;
        }
        plans.forEach(plan -> clones.start(session, transactions.outsideTransaction(session), plan)
                .complete());
    }

    /** Leaves out the tables that an interrupted run has cloned. If that is all of them, no run was interrupted. */
    private List<CloneRequest> remaining(
            ConnectorSession session, ConnectorAccessControl accessControl, Request request, List<TableEntry> sources) {
        List<CloneRequest> all = new ArrayList<>();
        List<CloneRequest> remaining = new ArrayList<>();
        for (TableEntry source : sources) {
            Tables tables = transactions.outsideTransaction(session);
            if (request.asOf()
                    .time()
                    .filter(time -> isCreatedAfter(tables.latest(session, source), time))
                    .isPresent()) {
                continue;
            }
            CloneRequest table = request.forTable(source);
            Snapshot version = planner.authorize(session, accessControl, tables, table);
            all.add(table);
            if (request.replace() || !isUntouchedClone(session, tables, table, version)) {
                remaining.add(table);
            }
        }
        return remaining.isEmpty() ? all : remaining;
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

    private static boolean isUntouchedClone(
            ConnectorSession session, Tables tables, CloneRequest request, Snapshot source) {
        return tables.metastore()
                .getRelation(request.target())
                .filter(TableEntry.class::isInstance)
                .map(table -> tables.latest(session, (TableEntry) table))
                .filter(target -> target.version() == 0)
                .flatMap(target -> Origin.linking(target, source))
                .filter(origin -> origin.mode() == request.mode())
                .isPresent();
    }
}
