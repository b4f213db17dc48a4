package dev.sluice.plugin.write.refresh;

import dev.sluice.plugin.view.SqlNames;
import dev.sluice.plugin.view.ViewDefinition.Column;
import io.trino.spi.type.StandardTypes;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;

/** SQL that keeps the storage from turning a column's value into another. */
final class StorableValues {
    private StorableValues() {}

    static String of(Column column, Type type, boolean isPartition) {
        String value = SqlNames.quote(column.name());
        if (!column.storedType().equals(column.type())
                && TypeParts.leaves(type).anyMatch(TimestampWithTimeZoneType.class::isInstance)) {
            return keepingInstants(column, type, value);
        }
        // Delta Lake stores an empty partition value as NULL.
        return isPartition && column.storedType().equals(StandardTypes.VARCHAR)
                ? "IF(CAST(%s AS varchar) = '', %s, %1$s)"
                        .formatted(
                                value,
                                failure(
                                        "The partition column %s cannot hold an empty string. Select nullif(%<s, '') instead, or do not partition by it"
                                                .formatted(column.name())))
                : value;
    }

    /** When the clocks go back, a time and its zone's name stand for two instants, and Trino reads the earlier. */
    private static String keepingInstants(Column column, Type type, String value) {
        String instead = type instanceof TimestampWithTimeZoneType
                ? "at_timezone(%s, format_datetime(%1$s, 'ZZ'))".formatted(value)
                : failure(
                        "The column %s has a nested time in the hour that its zone repeats, which cannot be stored. Select it AT TIME ZONE 'UTC'"
                                .formatted(column.name()));
        return "IF(CAST(CAST(%s AS %s) AS %s) IS DISTINCT FROM %1$s, %s, %1$s)"
                .formatted(value, column.storedType(), column.type(), instead);
    }

    private static String failure(String message) {
        return "fail(%s)".formatted(SqlNames.literal(message));
    }
}
