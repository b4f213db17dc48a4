package dev.sluice.plugin.execute;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.RetryMode;
import java.util.Map;
import java.util.Optional;

/** An {@code ALTER TABLE EXECUTE} statement, before its {@code WHERE} is known. */
public record Invocation(
        ConnectorSession session,
        ConnectorAccessControl accessControl,
        SluiceTransaction transaction,
        SluiceTable table,
        Map<String, Object> arguments,
        RetryMode retryMode) {
    public Snapshot snapshot() {
        return transaction.snapshot(session, table);
    }

    public <T> Optional<T> argument(String name, Class<T> type) {
        return Optional.ofNullable(arguments.get(name)).map(type::cast);
    }

    public String requiredText(String name) {
        return argument(name, String.class)
                .filter(text -> !text.isBlank())
                .orElseThrow(() ->
                        new TrinoException(INVALID_PROCEDURE_ARGUMENT, "The argument %s is required".formatted(name)));
    }
}
