package dev.sluice.plugin.procedure.load;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.inject.Inject;
import com.google.inject.Provider;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.transaction.Operation;
import dev.sluice.metastore.Relation;
import dev.sluice.metastore.TableEntry;
import dev.sluice.optimizeprocedure.convert.Adoption;
import dev.sluice.optimizeprocedure.convert.Footers;
import dev.sluice.optimizeprocedure.convert.MissingFolder;
import dev.sluice.optimizeprocedure.convert.ParquetFolder;
import dev.sluice.plugin.commit.StatementCommits;
import dev.sluice.plugin.commit.StatementWrite;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.ddl.TableLocations;
import dev.sluice.plugin.ddl.TableProperties;
import dev.sluice.plugin.procedure.SystemProcedures;
import dev.sluice.plugin.security.LocationChecks;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.TypeManager;
import jakarta.annotation.Nullable;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** {@code CALL system.convert_to_delta}: the log first, then the name, so that a second call finishes an interrupted one. */
public final class ConvertToDelta implements Provider<Procedure> {
    static final int FOOTERS_AT_ONCE = 16;
    private static final String OPERATION = "CONVERT";

    private final Transactions transactions;
    private final LocationChecks locations;
    private final StatementCommits commits;
    private final SessionProperties sessionProperties;
    private final TypeManager typeManager;
    private final TypeMapping types;
    private final Parallel parallel;
    private final boolean enabled;
    private final ZoneId zone;

    @Inject
    ConvertToDelta(
            Transactions transactions,
            StatementCommits commits,
            SessionProperties sessionProperties,
            TypeManager typeManager,
            TypeMapping types,
            Parallel parallel,
            LocationChecks locations,
            CatalogConfig config) {
        this.locations = locations;
        this.transactions = transactions;
        this.commits = commits;
        this.sessionProperties = sessionProperties;
        this.typeManager = typeManager;
        this.types = types.exact();
        this.parallel = parallel.withParallelism(FOOTERS_AT_ONCE);
        this.zone = config.getExpressionTimeZone();
        this.enabled = config.isRegisterTableEnabled();
    }

    @Override
    public Procedure get() {
        return SystemProcedures.of(
                "convert_to_delta",
                this,
                "convert",
                new Procedure.Argument("SCHEMA_NAME", VARCHAR),
                new Procedure.Argument("TABLE_NAME", VARCHAR),
                new Procedure.Argument("TABLE_LOCATION", VARCHAR),
                new Procedure.Argument("PARTITIONED_BY", new ArrayType(VARCHAR), false, null));
    }

    public void convert(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            String schemaName,
            String tableName,
            String location,
            @Nullable List<String> partitionedBy) {
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            if (!enabled) {
                throw new TrinoException(
                        PERMISSION_DENIED,
                        "convert_to_delta is disabled. Set delta.register-table-procedure.enabled=true in the catalog to allow it");
            }
            SchemaTableName name = SystemProcedures.tableName(schemaName, tableName);
            accessControl.checkCanCreateTable(
                    null,
                    name,
                    Map.of(TableProperties.LOCATION, SystemProcedures.required("table_location", location)));
            if (partitionedBy != null && partitionedBy.stream().anyMatch(Objects::isNull)) {
                throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "partitioned_by contains NULL");
            }
            SluiceTransaction transaction = transactions.outsideTransaction(session);
            if (transaction.metastore().getSchema(name.getSchemaName()).isEmpty()) {
                throw new SchemaNotFoundException(name.getSchemaName());
            }
            TableStorage storage = TableLocations.validate(session, transaction, location, INVALID_PROCEDURE_ARGUMENT);

            locations.checkNewName(session, accessControl, transaction, name, storage);
            convert(
                    session,
                    transaction,
                    new TableEntry(name, storage.root().toString(), false),
                    storage,
                    Optional.ofNullable(partitionedBy));
        }
    }

    private void convert(
            ConnectorSession session,
            SluiceTransaction transaction,
            TableEntry table,
            TableStorage storage,
            Optional<List<String>> partitionedBy) {
        Optional<Relation> existing = transaction.metastore().getRelation(table.name());
        MissingFolder.refuse(storage, () -> false);
        LogListing log = LogListing.list(storage, 0, LogListing.LATEST);
        boolean converted = Optional.ofNullable(log.commits().get(0L))
                .flatMap(first -> LoggedCommit.read(storage, first).info().text("operation"))
                .filter(OPERATION::equals)
                .isPresent();
        if (existing.isPresent()) {
            if (converted
                    && existing.get() instanceof TableEntry named
                    && !named.managed()
                    && TableLocation.of(storage)
                            .equals(TableLocation.of(transaction.storage(session, named.location())))) {
                return;
            }
            throw new TrinoException(
                    StandardErrorCode.TABLE_ALREADY_EXISTS, "Table %s already exists".formatted(table.name()));
        }
        if (log.latestVersion().isEmpty()) {
            adopt(session, table, storage, partitionedBy);
        } else if (!converted || log.latestVersion().getAsLong() > 0) {
            throw new TrinoException(
                    StandardErrorCode.ALREADY_EXISTS,
                    "%s already holds a Delta table. Use system.register_table to give it a name"
                            .formatted(storage.root()));
        }
        transaction.metastore().createTable(table, session.getUser(), session.getQueryId());
    }

    private void adopt(
            ConnectorSession session, TableEntry table, TableStorage storage, Optional<List<String>> partitionedBy) {
        Footers footers = new Footers(new ParquetFolder(storage), sessionProperties.readerOptions(session));
        Adoption.FirstVersion first = Adoption.of(footers, partitionedBy, this::parseType, types, zone, parallel);
        Operation operation = new Operation(OPERATION)
                .withParameter("numFiles", Integer.toString(first.files().size()))
                .withParameter(
                        "partitionedBy",
                        LogJson.MAPPER
                                .valueToTree(first.metadata().partitionColumns())
                                .toString())
                .withParameter("sourceFormat", "parquet")
                .withMetric("numConvertedFiles", first.files().size());
        // The files are the user's: a failure must not remove them.
        commits.create(
                session, storage, new StatementWrite(table.name(), operation, List.of(), first.actions(), List.of()));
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
