package dev.sluice.plugin.read.changes;

import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import dev.sluice.log.history.TimeTravel;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.security.TableAccess;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.Descriptor;
import io.trino.spi.function.table.ReturnTypeSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;
import io.trino.spi.type.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code system.table_changes}: checks the arguments and the caller's rights, and fixes the range and its columns. */
final class TableChangesFunction extends AbstractConnectorTableFunction {
    static final String CHANGE_TYPE = "_change_type";

    private static final Parameter<Long> SINCE_VERSION =
            Parameter.number("since_version", "The last version to leave out");
    private static final Parameter<Long> UNTIL_VERSION =
            Parameter.number("until_version", "The last version to include");
    private static final Parameter<Instant> SINCE_TIME =
            Parameter.time("since_timestamp", "The last time to leave out");
    private static final Parameter<Instant> UNTIL_TIME = Parameter.time("until_timestamp", "The last time to include");
    private static final Signature SIGNATURE = Signature.of(
            "table_changes",
            Parameter.SCHEMA_NAME,
            Parameter.TABLE_NAME,
            SINCE_VERSION,
            UNTIL_VERSION,
            SINCE_TIME,
            UNTIL_TIME);
    private static final ImmutableMap<String, Type> CHANGE_COLUMNS =
            ImmutableMap.of(CHANGE_TYPE, VARCHAR, "_commit_version", BIGINT, "_commit_timestamp", TIMESTAMP_TZ_MILLIS);

    private final Transactions transactions;
    private final TypeMapping types;

    @Inject
    TableChangesFunction(Transactions transactions, TypeMapping types) {
        super(
                Signature.SCHEMA,
                SIGNATURE.name(),
                SIGNATURE.forTableFunction(),
                ReturnTypeSpecification.GenericTable.GENERIC_TABLE,
                "The rows that changed after one version or time of a table, up to and including another");
        this.transactions = transactions;
        this.types = types;
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session,
            ConnectorTransactionHandle transactionHandle,
            Map<String, Argument> arguments,
            ConnectorAccessControl accessControl) {
        SluiceTransaction transaction = transactions.get(transactionHandle, session);
        Invocation invocation = Invocation.ofTableFunction(session, accessControl, transaction, arguments);
        TableEntry table = invocation.table();
        SchemaTableName name = table.name();
        Snapshot latest = transaction.latest(session, table);
        TableAccess.checkCanReadAll(accessControl, name, SluiceColumn.visible(latest.schema(), types));

        long since = bound(invocation, SINCE_VERSION, SINCE_TIME, latest).orElse(-1L);
        long until = bound(invocation, UNTIL_VERSION, UNTIL_TIME, latest).orElse(latest.version());
        checkOrder(invocation, since, until);

        if (until < 0) {
            // The range ends before the table was created, so it is as empty as this one.
            since = 0;
            until = 0;
        }
        TableSchema schema = transaction.at(session, table, until).schema();
        List<SluiceColumn> columns = SluiceColumn.visible(schema, types);
        if (until != latest.version()) {
            TableAccess.checkCanReadAll(accessControl, name, columns);
        }
        return TableFunctionAnalysis.builder()
                .returnedType(describe(name, columns))
                .handle(new TableChanges(
                        table, latest.header().metadata().id(), since + 1, until, schema.mappingMode(), columns))
                .build();
    }

    private static Descriptor describe(SchemaTableName table, List<SluiceColumn> columns) {
        List<Descriptor.Field> fields = new ArrayList<>();
        for (SluiceColumn column : columns) {
            if (CHANGE_COLUMNS.containsKey(column.name())) {
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "The table %s has a column named %s, a name that its changes need"
                                .formatted(table, column.name()));
            }
            fields.add(new Descriptor.Field(column.name(), Optional.of(column.type())));
        }
        CHANGE_COLUMNS.forEach((name, type) -> fields.add(new Descriptor.Field(name, Optional.of(type))));
        return new Descriptor(fields);
    }

    private static Optional<Long> bound(
            Invocation invocation, Parameter<Long> byVersion, Parameter<Instant> byTime, Snapshot latest) {
        Optional<Long> version = version(invocation, byVersion, latest);
        Optional<Instant> time = invocation.get(byTime);
        if (version.isPresent() && time.isPresent()) {
            throw new TrinoException(
                    INVALID_FUNCTION_ARGUMENT,
                    "Give either %s or %s, not both".formatted(byVersion.name(), byTime.name()));
        }
        return time.map(instant ->
                        TableErrors.naming(invocation.name(), () -> TimeTravel.lastVersionBy(latest, instant)))
                .or(() -> version);
    }

    private static void checkOrder(Invocation invocation, long since, long until) {
        Optional<Instant> sinceTime = invocation.get(SINCE_TIME);
        Optional<Instant> untilTime = invocation.get(UNTIL_TIME);
        if (until < since
                || (sinceTime.isPresent()
                        && untilTime.filter(sinceTime.get()::isAfter).isPresent())) {
            throw new TrinoException(
                    INVALID_FUNCTION_ARGUMENT,
                    "%s is before %s"
                            .formatted(
                                    untilTime
                                            .map(time -> UNTIL_TIME.name() + " " + time)
                                            .orElse(UNTIL_VERSION.name() + " " + until),
                                    sinceTime
                                            .map(time -> SINCE_TIME.name() + " " + time)
                                            .orElse(SINCE_VERSION.name() + " " + since)));
        }
    }

    private static Optional<Long> version(Invocation invocation, Parameter<Long> parameter, Snapshot latest) {
        Optional<Long> version = invocation.get(parameter);
        if (version.isPresent() && (version.get() < 0 || version.get() > latest.version())) {
            throw new TrinoException(
                    INVALID_FUNCTION_ARGUMENT,
                    "%s is %s, and must be between 0 and the table's latest version, %s"
                            .formatted(parameter.name(), version.get(), latest.version()));
        }
        return version;
    }
}
