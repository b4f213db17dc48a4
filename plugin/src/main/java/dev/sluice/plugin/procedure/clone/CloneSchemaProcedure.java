package dev.sluice.plugin.procedure.clone;

import static dev.sluice.plugin.procedure.clone.CloneRequest.MODE;
import static dev.sluice.plugin.procedure.clone.CloneRequest.REPLACE;
import static dev.sluice.plugin.procedure.clone.CloneRequest.SOURCE_SCHEMA;
import static dev.sluice.plugin.procedure.clone.CloneRequest.TARGET_SCHEMA;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import dev.sluice.log.history.TimeTravel;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.SchemaEntry;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.clone.CloneHistory;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.origin.Origin;
import dev.sluice.plugin.ddl.Schemas;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.metastore.TableNames;
import dev.sluice.plugin.procedure.AsOf;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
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
 * {@code CALL system.clone_schema}, which clones every Delta table of a schema. All of them are checked before the
 * first is cloned. Each clone bears the run's mark until the last is made, which is how a second run tells an
 * interrupted one from targets that merely exist.
 */
record CloneSchemaProcedure(Transactions transactions, ClonePlanner planner, Clones clones) implements CallProcedure {
    private static final Logger LOG = Logger.get(CloneSchemaProcedure.class);

    /** @param kept the targets that count as made */
    private record Work(List<CloneRequest> remaining, List<TableEntry> kept) {}

    @Override
    public Signature callSignature() {
        return Signature.of("clone_schema", SOURCE_SCHEMA, TARGET_SCHEMA, MODE, AsOf.TIMESTAMP, REPLACE);
    }

    @Override
    public void call(Invocation invocation) {
        String source = invocation.schemaName(SOURCE_SCHEMA);
        String target = invocation.schemaName(TARGET_SCHEMA);
        // Even if the schema has no tables, a wrong mode is refused.
        var _ = invocation.get(MODE);
        String mark = AsOf.of(invocation).time().map(Instant::toString).orElse("latest");
        if (source.equals(target)) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "source_schema and target_schema are both " + source);
        }
        ConnectorSession session = invocation.session();
        SluiceTransaction catalog = invocation.transaction();
        invocation
                .accessControl()
                .checkCanShowTables(null, Schemas.get(catalog, source).name());
        boolean isNew = catalog.metastore().getSchema(target).isEmpty();
        if (isNew) {
            invocation.accessControl().checkCanCreateSchema(null, target, Map.of());
        }
        Work work = work(
                invocation,
                mark,
                TableNames.in(catalog, source)
                        .filter(table -> table.view().isEmpty())
                        .map(TableEntry::name)
                        .sorted(Comparator.comparing(SchemaTableName::getTableName))
                        .map(name ->
                                CloneRequest.of(invocation, name, new SchemaTableName(target, name.getTableName())))
                        .toList());
        if (isNew) {
            catalog.metastore()
                    .createSchema(new SchemaEntry(target, Optional.empty()), session.getUser(), session.getQueryId());
        }
        List<ClonePlan> plans = new ArrayList<>();
        try {
            for (CloneRequest request : work.remaining()) {
                Invocation own = forOneTable(invocation);
                plans.add(planner.plan(own, request).inSchemaRun(mark));
                clones.start(session, own.transaction(), plans.getLast()).check();
            }
        } catch (TrinoException e) {
            if (isNew && catalog.metastore().listRelations(target).isEmpty()) {
                catalog.metastore().dropSchema(target, false);
            }
            throw e;
        }
        // Their sources may move on before a second run, which must keep them all the same.
        work.kept().forEach(table -> mark(new TableFolder(catalog.open(session, table)), Optional.of(mark)));
        plans.forEach(plan -> clones.start(session, transactions.outsideTransaction(session), plan)
                .complete());
        Stream.concat(work.kept().stream(), plans.stream().map(ClonePlan::target))
                .forEach(table -> unmark(new TableFolder(catalog.open(session, table))));
    }

    /** With a transaction of its own, since one for all would keep every snapshot of the schema in memory. */
    private Invocation forOneTable(Invocation invocation) {
        return invocation.in(transactions.outsideTransaction(invocation.session()));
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
    private Work work(Invocation invocation, String mark, List<CloneRequest> requests) {
        ConnectorSession session = invocation.session();
        List<CloneRequest> all = new ArrayList<>();
        List<CloneRequest> remaining = new ArrayList<>();
        List<TableEntry> kept = new ArrayList<>();
        boolean interrupted = false;
        for (CloneRequest request : requests) {
            Invocation own = forOneTable(invocation);
            SluiceTransaction transaction = own.transaction();
            if (request.asOf()
                    .time()
                    .filter(time -> isCreatedAfter(transaction.latest(session, own.table(request.source())), time))
                    .isPresent()) {
                continue;
            }
            Snapshot version = planner.authorize(own, request);
            all.add(request);
            if (request.replace()
                    || !(transaction.metastore().getRelation(request.target()).orElse(null)
                            instanceof TableEntry target)) {
                remaining.add(request);
                continue;
            }
            Snapshot clone = transaction.latest(session, target);
            Optional<Origin> origin = Origin.linking(clone, version).filter(linked -> linked.mode() == request.mode());
            if (origin.flatMap(Origin::schemaRun).equals(Optional.of(mark)) && CloneHistory.hasOnlyClones(clone)) {
                interrupted = true;
                kept.add(target);
            } else if (origin.isPresent() && CloneHistory.isUntouchedCloneOf(clone, version)) {
                kept.add(target);
            } else {
                remaining.add(request);
            }
        }
        // With nothing to complete, the targets are refused as any that exist.
        return remaining.isEmpty() && !interrupted ? new Work(all, List.of()) : new Work(remaining, kept);
    }

    /** Without its first commit, the table may well have existed. */
    private static boolean isCreatedAfter(Snapshot latest, Instant time) {
        return TimeTravel.findCommitAt(latest, time).isEmpty()
                && !latest.table().log().list(0, 0).commits().isEmpty();
    }
}
