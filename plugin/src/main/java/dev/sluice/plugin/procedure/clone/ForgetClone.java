package dev.sluice.plugin.procedure.clone;

import dev.sluice.log.storage.LogPaths;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.handshake.Sources;
import dev.sluice.optimizeprocedure.job.CloneFinder;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.job.CloneSearch;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.procedure.vacuum.Vacuums;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;

/** {@code CALL system.forget_clone}: the user's word in place of proof that a shallow clone is gone. */
record ForgetClone(CloneSearch search, Jobs jobs) implements CallProcedure {
    private static final Parameter<String> CLONE_LOCATION =
            Parameter.text("clone_location", "The clone's folder").required();

    @Override
    public Signature callSignature() {
        return Signature.of("forget_clone", Parameter.SCHEMA_NAME, Parameter.TABLE_NAME, CLONE_LOCATION);
    }

    @Override
    public void call(Invocation invocation) {
        ConnectorSession session = invocation.session();
        SluiceTransaction transaction = invocation.transaction();
        SchemaTableName name = invocation.name();
        String location = invocation.require(CLONE_LOCATION);
        // It lets both a vacuum and a drop delete what they otherwise could not.
        Vacuums.checkCanVacuum(invocation.accessControl(), name);
        invocation.accessControl().checkCanDropTable(null, name);
        TableEntry table = invocation.table();
        TableErrors.run(name, () -> {
            TableFolder source = new TableFolder(transaction.open(session, table));
            Set<TableLocation> readings = readings(session, transaction, source, location);
            readings.addAll(readings(session, transaction, source, location.strip()));
            forget(session, source, readings, name, location);
        });
    }

    /** The text may be a URI as {@code $clones} shows it, or a location as the catalog spells it. */
    private static Set<TableLocation> readings(
            ConnectorSession session, SluiceTransaction transaction, TableFolder source, String location) {
        Set<TableLocation> readings = new LinkedHashSet<>();
        if (LogPaths.isAbsolute(location)) {
            readings.add(source.location().resolve(location));
        }
        try {
            readings.add(new TableFolder(transaction.openFolder(session, location)).location());
        } catch (TrinoException _) {
            // A clone may lie where this catalog cannot reach.
        }
        return readings;
    }

    private void forget(
            ConnectorSession session,
            TableFolder source,
            Set<TableLocation> readings,
            SchemaTableName name,
            String text) {
        for (TableLocation clone : readings) {
            boolean wasSeen = search.forget(session, source, clone);
            // A job of its own, whose search sees what was just forgotten.
            checkNotInUse(source, clone, jobs.start(session, "forgetting of a clone of " + name));
            if (Sources.forget(source, clone) || wasSeen) {
                return;
            }
        }
        throw new TrinoException(
                StandardErrorCode.INVALID_PROCEDURE_ARGUMENT,
                "There is no shallow clone at '%s'. The table \"%s$clones\" lists the locations"
                        .formatted(text, name.getTableName()));
    }

    /** The next vacuum would find such a clone again. */
    private static void checkNotInUse(TableFolder source, TableLocation clone, Job job) {
        for (CloneFinder.Candidate named : job.clones().find(source, Duration.ZERO, job)) {
            if (source.location().resolve(named.uri() + "/").equals(clone)) {
                throw new TrinoException(
                        StandardErrorCode.INVALID_PROCEDURE_ARGUMENT,
                        "The clone at %s is not gone: it is the table %s, whose log names files of this one. Drop it first"
                                .formatted(named.uri(), named.name()));
            }
        }
    }
}
