package dev.sluice.plugin.procedure.vacuum;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.optimizeprocedure.folder.StoredFile;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.execute.FunctionSource;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.ProducedSplits;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.security.TableAccess;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.filesystem.Location;
import io.trino.spi.PageBuilder;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.Descriptor;
import io.trino.spi.function.table.ReturnTypeSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;
import io.trino.spi.function.table.TableFunctionProcessorState;
import io.trino.spi.function.table.TableFunctionSplitProcessor;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;

/** {@code system.vacuum_candidates}: the files that a vacuum with the same arguments would delete. */
final class VacuumCandidates extends AbstractConnectorTableFunction implements FunctionSource {
    private static final Signature SIGNATURE = Signature.of(
            "vacuum_candidates",
            Parameter.SCHEMA_NAME,
            Parameter.TABLE_NAME,
            VacuumRequest.RETENTION,
            VacuumRequest.MODE);
    private static final ImmutableList<Type> TYPES = ImmutableList.of(VARCHAR, BIGINT, TIMESTAMP_TZ_MILLIS);
    private static final int SPLITS_AHEAD = 100;
    private static final int FILES_PER_SPLIT = 500;

    private final Transactions transactions;
    private final Vacuums vacuums;
    private final TypeMapping types;
    private final Executor executor;

    @Inject
    VacuumCandidates(Transactions transactions, Vacuums vacuums, TypeMapping types, CatalogThreads threads) {
        super(
                Signature.SCHEMA,
                SIGNATURE.name(),
                SIGNATURE.forTableFunction(),
                new ReturnTypeSpecification.DescribedTable(
                        Descriptor.descriptor(List.of("path", "size", "modification_time"), TYPES)),
                "The files that a vacuum of a table would delete");
        this.transactions = transactions;
        this.vacuums = vacuums;
        this.types = types;
        this.executor = threads.executor();
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session,
            ConnectorTransactionHandle transactionHandle,
            Map<String, Argument> arguments,
            ConnectorAccessControl accessControl) {
        Invocation invocation = Invocation.ofTableFunction(
                session, accessControl, transactions.get(transactionHandle, session), arguments);
        VacuumRequest request = VacuumRequest.of(invocation, true);
        // Paths show partition values.
        TableAccess.checkCanReadAll(
                accessControl,
                invocation.name(),
                SluiceColumn.visible(invocation.snapshot().schema(), types));
        return TableFunctionAnalysis.builder().handle(request).build();
    }

    @Override
    public Class<VacuumRequest> handleType() {
        return VacuumRequest.class;
    }

    @Override
    public ConnectorSplitSource splits(
            ConnectorTransactionHandle transactionHandle,
            ConnectorSession session,
            ConnectorTableFunctionHandle function) {
        VacuumRequest request = (VacuumRequest) function;
        SluiceTransaction transaction = transactions.get(transactionHandle, session);
        Location root = transaction.open(session, request.table()).root();
        return new ProducedSplits(executor, SPLITS_AHEAD, output -> {
            List<StoredFile> batch = new ArrayList<>();
            vacuums.dryRun(session, transaction, request, file -> {
                batch.add(new StoredFile(root.appendPath(file.path()).toString(), file.size(), file.modifiedMillis()));
                if (batch.size() == FILES_PER_SPLIT) {
                    output.accept(new CandidatesSplit(List.copyOf(batch)));
                    batch.clear();
                }
            });
            if (!batch.isEmpty()) {
                output.accept(new CandidatesSplit(batch));
            }
        });
    }

    @Override
    public TableFunctionSplitProcessor getSplitProcessor(
            ConnectorSession session,
            ConnectorTableFunctionHandle function,
            Optional<ConnectorTableCredentials> credentials,
            ConnectorSplit split) {
        PageBuilder page = new PageBuilder(TYPES);
        for (StoredFile file : ((CandidatesSplit) split).files()) {
            page.declarePosition();
            VARCHAR.writeString(page.getBlockBuilder(0), file.path());
            BIGINT.writeLong(page.getBlockBuilder(1), file.size());
            TIMESTAMP_TZ_MILLIS.writeLong(
                    page.getBlockBuilder(2), DateTimeEncoding.packDateTimeWithZone(file.modifiedMillis(), UTC_KEY));
        }
        Iterator<TableFunctionProcessorState> states = List.<TableFunctionProcessorState>of(
                        TableFunctionProcessorState.Processed.produced(page.build()),
                        TableFunctionProcessorState.Finished.FINISHED)
                .iterator();
        return states::next;
    }
}
