package dev.sluice.plugin.ddl;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableSet;
import dev.sluice.log.schema.TypeMapping;
import io.trino.spi.TrinoException;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.StandardTypes;
import io.trino.spi.type.TimeType;
import io.trino.spi.type.TimeWithTimeZoneType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;

/** The type in which a view's storage holds a column, so that Trino's cast back gives the very same values. */
final class StoredTypes {
    private static final ImmutableSet<String> AS_TEXT = ImmutableSet.of("uuid", "ipaddress", "number");

    private StoredTypes() {}

    /** @param isFromTable whether the values are those of a Delta table, whose times are all in UTC */
    static Type of(Type type, boolean isFromTable, TypeMapping types) {
        return switch (type) {
            case ArrayType array -> new ArrayType(of(array.getElementType(), isFromTable, types));
            case MapType map ->
                new MapType(
                        of(map.getKeyType(), isFromTable, types),
                        of(map.getValueType(), isFromTable, types),
                        types.typeOperators());
            case RowType row ->
                types.toTrino(types.toDelta(RowType.from(row.getFields().stream()
                        .map(field -> new RowType.Field(field.getName(), of(field.getType(), isFromTable, types)))
                        .toList())));
            case TimeType _, TimeWithTimeZoneType _, CharType _, VarcharType _ -> VARCHAR;
            case TimestampWithTimeZoneType _ when !isFromTable -> VARCHAR;
            case TimestampType time ->
                time.getPrecision() > TimestampType.TIMESTAMP_MICROS.getPrecision()
                        ? VARCHAR
                        : TimestampType.TIMESTAMP_MICROS;
            case Type _ when AS_TEXT.contains(type.getBaseName()) -> VARCHAR;
            default -> {
                if (!types.toTrino(types.toDelta(type)).equals(type)
                        || (type.getBaseName().equals(StandardTypes.JSON) && !isFromTable)) {
                    throw new TrinoException(
                            NOT_SUPPORTED,
                            "A materialized view of this catalog cannot store the type %s exactly. Select it as text, for JSON with json_format"
                                    .formatted(type.getDisplayName()));
                }
                yield type;
            }
        };
    }
}
