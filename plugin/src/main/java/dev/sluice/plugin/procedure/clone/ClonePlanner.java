package dev.sluice.plugin.procedure.clone;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.Relation;
import dev.sluice.metastore.SchemaEntry;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.clone.CloneHistory;
import dev.sluice.optimizeprocedure.folder.EnclosingTable;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.origin.Origin;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.ddl.MaterializedViews;
import dev.sluice.plugin.ddl.Schemas;
import dev.sluice.plugin.ddl.TableLocations;
import dev.sluice.plugin.ddl.TableProperties;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.metastore.TableNames;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Checks a clone's arguments and the caller's rights, and chooses its folder. It writes nothing. */
record ClonePlanner(TableCatalog catalog, TableLocations locations, TypeMapping types, Jobs jobs) {
    /** The version to clone, if the caller may read it and make the target. */
    Snapshot authorize(Invocation invocation, CloneRequest request) {
        Map<String, Object> properties = request.location()
                .map(location -> Map.<String, Object>of(TableProperties.LOCATION, location))
                .orElse(Map.of());
        invocation.accessControl().checkCanCreateTable(null, request.target(), properties);
        return request.asOf().readable(invocation, invocation.table(request.source()), types);
    }

    ClonePlan plan(Invocation invocation, CloneRequest request) {
        Planning planning = new Planning(invocation, request, authorize(invocation, request));
        Optional<Relation> existing = invocation.transaction().metastore().getRelation(request.target());
        if (existing.isEmpty()) {
            return planning.forNewTable();
        }
        if (existing.get() instanceof TableEntry taken) {
            MaterializedViews.checkIsTable(taken);
        }
        if (!request.replace() || !(existing.get() instanceof TableEntry table)) {
            throw new TrinoException(
                    StandardErrorCode.TABLE_ALREADY_EXISTS,
                    "%s already exists%s"
                            .formatted(
                                    request.target(),
                                    existing.get() instanceof TableEntry
                                            ? ". Use replace => true to make it a clone"
                                            : ", and is not a Delta Lake table"));
        }
        ConnectorAccessControl accessControl = invocation.accessControl();
        accessControl.checkCanInsertIntoTable(null, table.name(), Optional.empty());
        accessControl.checkCanDeleteFromTable(null, table.name(), Optional.empty());
        accessControl.checkCanDropTable(null, table.name());
        return planning.forReplacement(table);
    }

    private final class Planning {
        private final ConnectorSession session;
        private final SluiceTransaction transaction;
        private final CloneRequest request;
        private final TableEntry sourceEntry;
        private final Snapshot source;
        private final Job job;

        Planning(Invocation invocation, CloneRequest request, Snapshot source) {
            this.session = invocation.session();
            this.transaction = invocation.transaction();
            this.sourceEntry = invocation.table(request.source());
            this.request = request;
            this.source = source;
            this.job = jobs.start(session, "check of the clone " + request.target());
        }

        ClonePlan forReplacement(TableEntry table) {
            Snapshot replaced = transaction.latest(session, table);
            TableFolder folder = TableFolder.of(replaced);
            if (request.location()
                    .map(this::folder)
                    .filter(other -> !other.isSame(folder))
                    .isPresent()) {
                throw new TrinoException(
                        INVALID_PROCEDURE_ARGUMENT,
                        "The location of %s is %s, and a replacement cannot have another"
                                .formatted(table.name(), table.location()));
            }
            checkOutsideSource(folder);
            return plan(table, replaced.header().metadata().id(), true);
        }

        ClonePlan forNewTable() {
            SchemaTableName name = request.target();
            SchemaEntry schema = Schemas.get(transaction, name.getSchemaName());
            TableEntry table = request.location()
                    .map(location -> new TableEntry(
                            name, folder(location).storage().root().toString(), false))
                    .orElseGet(() -> catalog.reserve(session, schema, name));
            TableFolder folder = new TableFolder(catalog.open(session, table));
            checkOutsideSource(folder);
            checkOutsideTables(folder);
            for (TableEntry earlier : table.managed() ? catalog.earlierReservations(session, table) : List.of(table)) {
                TableFolder candidate = new TableFolder(catalog.open(session, earlier));
                Optional<Origin> interrupted = Origin.read(candidate).filter(origin -> canResume(candidate, origin));
                if (interrupted.isPresent()) {
                    return plan(earlier, interrupted.get().tableId(), false);
                }
            }
            // A vacuum of the clone would delete whatever else is there.
            locations.checkVacant(folder.table());
            return plan(table, UUID.randomUUID().toString(), false);
        }

        private boolean canResume(TableFolder folder, Origin origin) {
            if (origin.finished()
                    || !origin.name().equals(request.target().toString())
                    || !origin.sourceTableId().equals(source.header().metadata().id())) {
                return false;
            }

            if (!folder.hasLog()) {
                return true;
            }
            // A run that was killed just after it gave the name has left a table that may have been used or renamed
            // since.
            Snapshot left = job.snapshots().latest(folder.table());
            return left.header().metadata().id().equals(origin.tableId())
                    && CloneHistory.hasOnlyClones(left)
                    && TableNames.at(session, transaction, folder.uri(), request.target())
                            .isEmpty();
        }

        private void checkOutsideSource(TableFolder folder) {
            if (TableFolder.of(source).contains(folder)) {
                throw new TrinoException(
                        INVALID_PROCEDURE_ARGUMENT,
                        "The target %s is the source's folder or lies inside it. Choose a folder outside it"
                                .formatted(folder.storage().root()));
            }
        }

        private void checkOutsideTables(TableFolder folder) {
            Optional<String> outer = EnclosingTable.of(folder.storage());
            if (outer.isPresent()) {
                throw new TrinoException(
                        INVALID_PROCEDURE_ARGUMENT,
                        "The target %s lies inside the table at %s, where another engine's vacuum would delete its files. Choose a folder outside it"
                                .formatted(folder.storage().root(), outer.get()));
            }
        }

        private TableFolder folder(String location) {
            return new TableFolder(
                    TableLocations.openTyped(session, transaction, location, INVALID_PROCEDURE_ARGUMENT));
        }

        private ClonePlan plan(TableEntry target, String tableId, boolean hasName) {
            return new ClonePlan(
                    sourceEntry,
                    source.version(),
                    target,
                    new Origin(
                            tableId,
                            source.header().metadata().id(),
                            target.name().toString(),
                            request.mode(),
                            hasName,
                            Optional.empty()));
        }
    }
}
