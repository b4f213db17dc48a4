package dev.sluice.datafile.column;

import io.trino.spi.type.ArrayType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import java.util.List;

public final class NestedTypes {
    private NestedTypes() {}

    /** The types right inside an array, a map or a row. */
    public static List<Type> parts(Type type) {
        return switch (type) {
            case ArrayType array -> List.of(array.getElementType());
            case MapType map -> List.of(map.getKeyType(), map.getValueType());
            case RowType row -> row.getFieldTypes();
            default -> List.of();
        };
    }
}
