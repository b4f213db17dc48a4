package dev.sluice.plugin.procedure.constraint;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import dev.sluice.datafile.rules.ConditionScan;
import dev.sluice.datafile.rules.RowRules;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.expression.SparkExpression;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.transaction.Operation;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.commit.StatementCommits;
import dev.sluice.plugin.commit.StatementWrite;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.execute.CoordinatorProcedure;
import dev.sluice.plugin.execute.Execution;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.TableProcedure;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.security.TableAccess;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.write.rules.ColumnRules;
import dev.sluice.plugin.write.rules.ZoneCheck;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** The table procedures that declare and drop check constraints. */
final class ConstraintProcedures {
    static final String ADD = "ADD_CONSTRAINT";
    static final String DROP = "DROP_CONSTRAINT";
    private static final String NAME = "name";
    private static final String EXPRESSION = "expression";
    /** Spark keeps this name for the limits of char and varchar. */
    private static final String RESERVED_NAME = "__char_varchar_string_length_check__";

    private final StatementCommits commits;
    private final TypeMapping types;
    private final SessionProperties sessionProperties;
    private final ZoneCheck zoneCheck;
    private final Parallel parallel;

    @Inject
    ConstraintProcedures(
            StatementCommits commits,
            TypeMapping types,
            SessionProperties sessionProperties,
            ZoneCheck zoneCheck,
            CatalogThreads threads) {
        this.zoneCheck = zoneCheck;
        this.commits = commits;
        this.types = types;
        this.sessionProperties = sessionProperties;
        this.parallel = new Parallel(threads.executor(), Runtime.getRuntime().availableProcessors());
    }

    TableProcedure named(String name) {
        return new CoordinatorProcedure() {
            @Override
            public TableProcedureMetadata signature() {
                return ConstraintProcedures.signature(name);
            }

            @Override
            public Execution prepare(Invocation invocation) {
                return ConstraintProcedures.this.prepare(name, invocation);
            }

            @Override
            public Map<String, Long> execute(
                    ConnectorSession session, SluiceTransaction transaction, Execution execution) {
                return run(session, transaction, (ConstraintChange) execution);
            }
        };
    }

    private static TableProcedureMetadata signature(String procedure) {
        PropertyMetadata<?> name = PropertyMetadata.stringProperty(NAME, "The constraint's name", null, false);
        PropertyMetadata<?> expression = PropertyMetadata.stringProperty(
                EXPRESSION, "A condition in Spark SQL that every row must meet", null, false);
        return new TableProcedureMetadata(
                procedure,
                TableProcedureExecutionMode.coordinatorOnly(),
                procedure.equals(ADD) ? List.of(name, expression) : List.of(name));
    }

    private Execution prepare(String procedure, Invocation invocation) {
        SluiceTable table = invocation.table();
        // Trino's file-based rules let anyone run any table procedure.
        invocation.accessControl().checkCanSetTableProperties(null, table.name(), Map.of());
        TableHeader header = invocation.snapshot().header();
        TableErrors.run(table.name(), () -> Protocols.checkWritable(header.protocol()));
        String name = invocation.requiredText(NAME).toLowerCase(ENGLISH);
        boolean exists = header.metadata().configuration().keySet().stream().anyMatch(key(name)::equalsIgnoreCase);
        if (procedure.equals(DROP)) {
            if (!exists) {
                throw new TrinoException(
                        StandardErrorCode.NOT_FOUND, "Table %s has no constraint %s".formatted(table.name(), name));
            }
            return new ConstraintChange(table.entry(), table.version(), name, Optional.empty());
        }
        if (exists) {
            throw new TrinoException(
                    StandardErrorCode.ALREADY_EXISTS,
                    "Table %s already has a constraint %s".formatted(table.name(), name));
        }
        if (name.equals(RESERVED_NAME)) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "The constraint name %s is reserved".formatted(name));
        }
        DeltaStruct schema = header.schema().struct();
        String typed = invocation.requiredText(EXPRESSION);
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
        return new ConstraintChange(table.entry(), table.version(), name, Optional.of(expression));
    }

    private Map<String, Long> run(ConnectorSession session, SluiceTransaction transaction, ConstraintChange change) {
        Snapshot read = transaction.at(session, change.table(), change.readVersion());
        return change.expression().isPresent() ? add(session, read, change) : drop(session, read, change);
    }

    private Map<String, Long> add(ConnectorSession session, Snapshot read, ConstraintChange change) {
        String expression = change.expression().orElseThrow();
        ConditionScan scan = new ConditionScan(
                read.storage(),
                read.schema(),
                RowRules.Condition.constraint(change.name(), expression),
                types,
                sessionProperties.readerOptions(session));
        long rows = TableErrors.naming(change.table().name(), () -> checkAll(read, scan));
        Metadata metadata = RowRules.withoutDormantRules(
                        read.header(), read.header().metadata())
                .withProperties(Map.of(key(change.name()), expression));
        Protocol protocol = Protocols.upgrade(read.header().protocol(), metadata);
        commits.commit(
                session,
                read,
                new StatementWrite(
                        change.table().name(),
                        new Operation("ADD CONSTRAINT")
                                .withParameter("name", change.name())
                                .withParameter("expr", expression),
                        List.of(new FilePruner(read.storage(), TupleDomain.all(), Optional.empty())),
                        protocol.equals(read.header().protocol()) ? List.of(metadata) : List.of(protocol, metadata),
                        List.of()));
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
        read.forEachChunk(chunk -> parallel.forEach(chunk.liveActions(), file -> {
            rows.addAndGet(scan.check(file, stopped));
            if (cancelled.get()) {
                throw new TrinoException(
                        StandardErrorCode.USER_CANCELED, "The check of the existing rows was cancelled");
            }
        }));
        return rows.get();
    }

    private Map<String, Long> drop(ConnectorSession session, Snapshot read, ConstraintChange change) {
        Map<String, String> configuration = read.header().metadata().configuration();
        Map<String, String> dropped = Maps.filterKeys(configuration, key(change.name())::equalsIgnoreCase);
        commits.commit(
                session,
                read,
                new StatementWrite(
                        change.table().name(),
                        new Operation("DROP CONSTRAINT")
                                .withParameter("name", change.name())
                                .withParameter("expr", String.join(" AND ", dropped.values()))
                                .withParameter("existed", "true"),
                        List.of(),
                        List.of(read.header()
                                .metadata()
                                .withConfiguration(Maps.filterKeys(configuration, key -> !dropped.containsKey(key)))),
                        List.of()));
        return Map.of();
    }

    private static String key(String name) {
        return TableConfiguration.CONSTRAINT_PREFIX + name;
    }
}
