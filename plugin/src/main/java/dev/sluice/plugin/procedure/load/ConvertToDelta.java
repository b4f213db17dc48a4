package dev.sluice.plugin.procedure.load;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.metastore.Relation;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.convert.Adoption;
import dev.sluice.optimizeprocedure.convert.Footers;
import dev.sluice.optimizeprocedure.convert.MissingFolder;
import dev.sluice.optimizeprocedure.convert.SourceFolder;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.plugin.commit.TableTransactions;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.procedure.FolderToName;
import dev.sluice.plugin.security.LocationChecks;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.type.TypeManager;
import java.util.List;
import java.util.Optional;

/** {@code CALL system.convert_to_delta}: the log first, then the name, so that a second call finishes an interrupted one. */
record ConvertToDelta(
        TableTransactions commits,
        SessionProperties sessionProperties,
        TypeManager typeManager,
        TypeMapping types,
        Parallel parallel,
        LocationChecks locations,
        CatalogConfig config)
        implements CallProcedure {
    static final int FOOTERS_AT_ONCE = 16;
    private static final Parameter<String> LOCATION =
            Parameter.text("table_location", "The folder of Parquet files").required();
    private static final Parameter<List<String>> PARTITIONED_BY =
            Parameter.texts("partitioned_by", "The partition columns, each with its type");

    ConvertToDelta {
        types = types.exact();
        parallel = parallel.withParallelism(FOOTERS_AT_ONCE);
    }

    @Override
    public Signature callSignature() {
        return Signature.of("convert_to_delta", Parameter.SCHEMA_NAME, Parameter.TABLE_NAME, LOCATION, PARTITIONED_BY);
    }

    @Override
    public void call(Invocation invocation) {
        FolderToName target = FolderToName.of(callSignature().name(), invocation, LOCATION, config);
        Optional<List<String>> partitionedBy = invocation.get(PARTITIONED_BY);
        ConnectorSession session = invocation.session();
        SluiceTransaction transaction = invocation.transaction();
        DeltaTable folder = target.folder();
        TableEntry table = target.entry();
        locations.checkNewName(session, invocation.accessControl(), transaction, table.name(), folder.storage());

        Optional<Relation> existing = transaction.metastore().getRelation(table.name());
        MissingFolder.refuse(folder.storage(), () -> false);
        LogListing log = folder.log().listAll();
        boolean converted = Optional.ofNullable(log.commits().get(0L))
                .flatMap(first -> LoggedCommit.read(folder, first).info().text("operation"))
                .filter(OperationKind.CONVERT.historyName()::equals)
                .isPresent();
        if (existing.isPresent()) {
            if (converted
                    && existing.get() instanceof TableEntry named
                    && !named.managed()
                    && new TableFolder(folder).isSame(new TableFolder(transaction.open(session, named)))) {
                return;
            }
            throw new TrinoException(
                    StandardErrorCode.TABLE_ALREADY_EXISTS, "Table %s already exists".formatted(table.name()));
        }
        if (log.latestVersion().isEmpty()) {
            adopt(session, table, folder, partitionedBy);
        } else if (!converted || log.latestVersion().getAsLong() > 0) {
            throw new TrinoException(
                    StandardErrorCode.ALREADY_EXISTS,
                    "%s already holds a Delta table. Use system.register_table to give it a name"
                            .formatted(folder.root()));
        }
        transaction.metastore().createTable(table, session.getUser(), session.getQueryId());
    }

    private void adopt(
            ConnectorSession session, TableEntry table, DeltaTable folder, Optional<List<String>> partitionedBy) {
        Footers footers = new Footers(new SourceFolder(folder.storage()), sessionProperties.readerOptions(session));
        Adoption.FirstVersion first = new Adoption(footers, types, config.getExpressionTimeZone(), parallel)
                .adopt(partitionedBy, this::parseType, folder.clock().instant());
        Operation operation = new Operation(OperationKind.CONVERT)
                .withParameter("numFiles", Integer.toString(first.files().size()))
                .withParameter("partitionedBy", LogJson.toText(first.metadata().partitionColumns()))
                .withParameter("sourceFormat", "parquet")
                .withMetric("numConvertedFiles", first.files().size());
        // The files are the user's, so the transaction does not own them.
        commits.beginNew(session, table.name(), folder).commit(StagedOperation.of(operation, first.actions()));
    }

    private DeltaType parseType(String sql) {
        try {
            return types.toDelta(typeManager.fromSqlType(sql));
        } catch (RuntimeException e) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "partitioned_by has the type '%s', which is not one of Delta Lake".formatted(sql),
                    e);
        }
    }
}
