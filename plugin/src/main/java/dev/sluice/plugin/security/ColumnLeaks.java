package dev.sluice.plugin.security;

import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;
import java.util.Collection;
import java.util.List;

/** Guards the ways in which a query's plan could show something of a column past its rule. */
public record ColumnLeaks(EngineAccessControl accessControl, TypeMapping types) {
    /** {@code "$path"} spells out partition values, so a query that uses it must be allowed to see those. */
    public void checkPath(
            ConnectorSession session,
            SluiceTransaction transaction,
            SluiceTable table,
            Collection<? extends ColumnHandle> used) {
        if (used.stream()
                .noneMatch(
                        handle -> handle instanceof SluiceColumn column && column.role() == SluiceColumn.Role.PATH)) {
            return;
        }
        List<SluiceColumn> partitions =
                SluiceColumn.visible(transaction.snapshot(session, table).schema(), types).stream()
                        .filter(column -> column.role() == SluiceColumn.Role.PARTITION)
                        .toList();
        if (partitions.isEmpty()) {
            return;
        }
        List<ConnectorSession> known = transaction.statement(session).readersOf(table.name());
        for (ConnectorSession reader : known.isEmpty() ? List.of(session) : known) {
            if (!TableAccess.seesUnmasked(accessControl.of(reader), table.name(), partitions)) {
                throw new AccessDeniedException(
                        "Cannot use \"$path\" of %s: it shows the values of a partition column that is masked or denied"
                                .formatted(table.name()));
            }
        }
    }

    /** Whether a plan may show bounds that were taken over all rows of the column. */
    public boolean mayShowBounds(ConnectorSession session, SchemaTableName table, SluiceColumn column) {
        try {
            TableAccess.checkCanReadAll(accessControl.of(session), table, List.of(column));
            return true;
        } catch (AccessDeniedException _) {
            return false;
        }
    }

    /** For a {@code $} table whose own types name the table's columns, so that describing it shows them. */
    public void checkColumnNames(ConnectorSession session, SchemaTableName table, TableSchema schema) {
        TableAccess.checkCanReadAll(accessControl.of(session), table, SluiceColumn.visible(schema, types));
    }
}
