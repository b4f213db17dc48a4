package dev.sluice.plugin.security;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.sluice.plugin.handle.SluiceColumn;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnSchema;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;
import io.trino.spi.security.ViewExpression;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

public final class TableAccess {
    private TableAccess() {}

    /** For what shows a table's content past Trino's own checks, where neither row filters nor masks can be applied. */
    public static void checkCanReadAll(
            ConnectorAccessControl accessControl, SchemaTableName table, List<SluiceColumn> columns) {
        checkCanSelect(accessControl, table, columns);
        if (hasAny(() -> accessControl.getRowFilters(null, table)) || isMasked(accessControl, table, columns)) {
            throw new AccessDeniedException(
                    "Cannot read all of %s, which has a row filter or a column mask".formatted(table));
        }
    }

    /** Whether a row filter applies to the table, or a mask to one of these columns. */
    public static boolean isRestricted(
            ConnectorAccessControl accessControl, SchemaTableName table, List<ColumnSchema> columns) {
        return hasAny(() -> accessControl.getRowFilters(null, table))
                || hasAny(
                        () -> accessControl.getColumnMasks(null, table, columns).values());
    }

    static boolean seesUnmasked(
            ConnectorAccessControl accessControl, SchemaTableName table, List<SluiceColumn> columns) {
        try {
            checkCanSelect(accessControl, table, columns);
        } catch (AccessDeniedException _) {
            return false;
        }
        return !isMasked(accessControl, table, columns);
    }

    private static void checkCanSelect(
            ConnectorAccessControl accessControl, SchemaTableName table, List<SluiceColumn> columns) {
        accessControl.checkCanSelectFromColumns(
                null,
                table,
                Optional.empty(),
                columns.stream().map(SluiceColumn::name).collect(toImmutableSet()));
    }

    private static boolean isMasked(
            ConnectorAccessControl accessControl, SchemaTableName table, List<SluiceColumn> columns) {
        List<ColumnSchema> schemas = columns.stream()
                .map(column -> ColumnSchema.builder()
                        .setName(column.name())
                        .setType(column.type())
                        .build())
                .toList();
        return hasAny(() -> accessControl.getColumnMasks(null, table, schemas).values());
    }

    /** The access control that Trino injects throws rather than return a filter or a mask. */
    private static boolean hasAny(Supplier<Collection<ViewExpression>> rules) {
        try {
            return !rules.get().isEmpty();
        } catch (TrinoException e) {
            if (!e.getErrorCode().equals(NOT_SUPPORTED.toErrorCode())) {
                throw e;
            }
            return true;
        }
    }
}
