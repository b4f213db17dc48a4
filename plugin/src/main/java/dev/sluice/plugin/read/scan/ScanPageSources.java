package dev.sluice.plugin.read.scan;

import com.google.inject.Inject;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.answers.AnswerPageSource;
import dev.sluice.plugin.read.answers.AnswerSplit;
import dev.sluice.plugin.read.split.CombinedSplit;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.type.TypeOperators;
import java.util.List;
import java.util.Optional;

/** Reads each kind of split that a scan has: a range of one file, several tiny files, or an answer from the log. */
public final class ScanPageSources implements ConnectorPageSourceProvider {
    private final SluicePageSourceProvider files;
    private final TypeOperators operators;

    @Inject
    ScanPageSources(SluicePageSourceProvider files, TypeMapping types) {
        this.files = files;
        this.operators = types.typeOperators();
    }

    @Override
    public ConnectorPageSource createPageSource(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorSplit split,
            ConnectorTableHandle table,
            Optional<ConnectorTableCredentials> credentials,
            List<ColumnHandle> columns,
            DynamicFilter dynamicFilter,
            MemoryContext memory) {
        return switch (split) {
            case CombinedSplit combined ->
                new CombinedPageSource(
                        combined,
                        file -> files.createPageSource(
                                transaction, session, file, table, credentials, columns, dynamicFilter, memory));
            // A dynamic filter is about the aggregates, not about the rows that go into them.
            case AnswerSplit answer ->
                new AnswerPageSource(
                        ((SluiceTable) table).reduction().aggregation().orElseThrow(),
                        answer,
                        columns,
                        operators,
                        (file, arguments) -> files.createPageSource(
                                transaction,
                                session,
                                file,
                                table,
                                credentials,
                                List.copyOf(arguments),
                                DynamicFilter.EMPTY,
                                memory));
            default ->
                files.createPageSource(transaction, session, split, table, credentials, columns, dynamicFilter, memory);
        };
    }
}
