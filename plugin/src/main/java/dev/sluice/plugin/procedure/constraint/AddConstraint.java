package dev.sluice.plugin.procedure.constraint;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import dev.sluice.datafile.rules.ConditionScan;
import dev.sluice.datafile.rules.RowRules;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.expression.SparkExpression;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.transaction.AllFiles;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.commit.TableTransactions;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.execute.CoordinatorProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.security.TableAccess;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.write.rules.ColumnRules;
import dev.sluice.plugin.write.rules.ZoneCheck;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** {@code ALTER TABLE EXECUTE add_constraint}. */
public record AddConstraint(
        TableTransactions commits,
        TypeMapping types,
        SessionProperties sessionProperties,
        ZoneCheck zoneCheck,
        Parallel parallel)
        implements CoordinatorProcedure<AddConstraint.Plan> {
    private static final Parameter<String> EXPRESSION =
            Parameter.text("expression", "A condition in Spark SQL that every row must meet");
    /** Spark keeps this name for the limits of char and varchar. */
    private static final String RESERVED_NAME = "__char_varchar_string_length_check__";

    public record Plan(TableEntry table, long readVersion, String name, String expression)
            implements ConnectorTableExecuteHandle {}

    @Override
    public Signature signature() {
        return Signature.of("add_constraint", NamedConstraint.NAME, EXPRESSION);
    }

    @Override
    public Plan prepare(Invocation invocation) {
        NamedConstraint constraint = NamedConstraint.of(invocation, OperationKind.ADD_CONSTRAINT);
        TableEntry table = invocation.table();
        TableHeader header = invocation.snapshot().header();
        String name = constraint.name();
        if (!constraint.keys().isEmpty()) {
            throw new TrinoException(
                    StandardErrorCode.ALREADY_EXISTS,
                    "Table %s already has a constraint %s. Choose another name, or run drop_constraint first"
                            .formatted(table.name(), name));
        }
        if (name.equals(RESERVED_NAME)) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "The constraint name %s is reserved".formatted(name));
        }
        DeltaStruct schema = header.schema().struct();
        String typed = invocation.require(EXPRESSION);
        String expression = TableErrors.naming(table.name(), () -> ColumnRules.forStoring(name, typed, schema));
        SparkExpression condition = TableErrors.naming(
                table.name(),
                () -> RowRules.Condition.constraint(name, expression).compile(schema));
        // A violation shows the row's values.
        List<SluiceColumn> columns = SluiceColumn.visible(header.schema(), types);
        TableAccess.checkCanReadAll(
                invocation.accessControl(),
                table.name(),
                condition.columns().stream().map(columns::get).toList());
        if (condition.usesZone()) {
            TableErrors.run(table.name(), () -> zoneCheck.beforeNewRows(invocation.snapshot()));
        }
        return new Plan(table, header.version(), name, expression);
    }

    @Override
    public Map<String, Long> execute(ConnectorSession session, SluiceTransaction transaction, Plan plan) {
        Snapshot read = transaction.at(session, plan.table(), plan.readVersion());
        String expression = plan.expression();
        ConditionScan scan = new ConditionScan(
                read.storage(),
                read.schema(),
                RowRules.Condition.constraint(plan.name(), expression),
                types,
                sessionProperties.readerOptions(session));
        long rows = TableErrors.naming(plan.table().name(), () -> checkAll(read, scan));
        Metadata metadata = RowRules.withoutDormantRules(
                        read.header(), read.header().metadata())
                .withProperties(Map.of(TableConfiguration.CONSTRAINT_PREFIX + plan.name(), expression));
        Protocol protocol = Protocols.upgrade(read.header().protocol(), metadata);
        Operation operation = new Operation(OperationKind.ADD_CONSTRAINT)
                .withParameter("name", plan.name())
                .withParameter("expr", expression);
        List<Action> actions =
                protocol.equals(read.header().protocol()) ? List.of(metadata) : List.of(protocol, metadata);
        commits.begin(session, plan.table().name(), read)
                .commit(StagedOperation.of(operation, actions).reading(AllFiles.scan(read)));
        return Map.of("checked_rows", rows);
    }

    private long checkAll(Snapshot read, ConditionScan scan) {
        AtomicLong rows = new AtomicLong();
        // Trino cancels a statement by interrupting its thread.
        Thread statement = Thread.currentThread();
        AtomicBoolean cancelled = new AtomicBoolean();
        BooleanSupplier stopped = () -> {
            if (statement.isInterrupted()) {
                cancelled.set(true);
            }
            return cancelled.get();
        };
        read.scanAll(chunk -> parallel.forEach(chunk.liveActions(), file -> {
            rows.addAndGet(scan.check(file, stopped));
            if (cancelled.get()) {
                throw new TrinoException(
                        StandardErrorCode.USER_CANCELED, "The check of the existing rows was cancelled");
            }
        }));
        return rows.get();
    }
}
