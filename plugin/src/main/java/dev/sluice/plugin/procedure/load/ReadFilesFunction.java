package dev.sluice.plugin.procedure.load;

import static dev.sluice.plugin.procedure.load.SourceArguments.LOCATION;
import static dev.sluice.plugin.procedure.load.SourceArguments.PATTERN;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import dev.sluice.optimizeprocedure.source.SourceRequest;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.transaction.Transactions;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.Descriptor;
import io.trino.spi.function.table.ReturnTypeSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;
import java.util.Map;
import java.util.Optional;

/** {@code system.read_files}: checks the arguments and the caller's rights, and fixes the files and their columns. */
final class ReadFilesFunction extends AbstractConnectorTableFunction {
    private static final Signature SIGNATURE = new Signature(
            FileScans.NAME.getTableName(),
            ImmutableList.<Parameter<?>>builder()
                    .add(LOCATION.required(), PATTERN)
                    .addAll(SourceArguments.READING)
                    .build());

    private final Transactions transactions;
    private final SourceArguments arguments;
    private final FileScans scans;

    @Inject
    ReadFilesFunction(Transactions transactions, SourceArguments arguments, FileScans scans) {
        super(
                Signature.SCHEMA,
                SIGNATURE.name(),
                SIGNATURE.forTableFunction(),
                ReturnTypeSpecification.GenericTable.GENERIC_TABLE,
                "A file or a folder of CSV, JSON or Parquet, as a table with inferred types");
        this.transactions = transactions;
        this.arguments = arguments;
        this.scans = scans;
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session,
            ConnectorTransactionHandle transactionHandle,
            Map<String, Argument> given,
            ConnectorAccessControl accessControl) {
        SluiceTransaction transaction = transactions.get(transactionHandle, session);
        Invocation invocation = Invocation.ofTableFunction(session, accessControl, transaction, given);
        SourceRequest request = arguments.read(invocation, false);
        FilesTable table = scans.plan(session, transaction, request, invocation.get(PATTERN));
        return TableFunctionAnalysis.builder()
                .returnedType(new Descriptor(scans.columns(table).stream()
                        .map(scans::describe)
                        .map(column -> new Descriptor.Field(column.getName(), Optional.of(column.getType())))
                        .toList()))
                .handle(table)
                .build();
    }
}
