package dev.sluice.plugin.write.refresh;

import io.trino.spi.type.ArrayType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import java.util.stream.Stream;

final class TypeParts {
    private TypeParts() {}

    /** The type itself, or all that an array, a map or a row is made of. */
    static Stream<Type> leaves(Type type) {
        return switch (type) {
            case ArrayType array -> leaves(array.getElementType());
            case MapType map -> Stream.concat(leaves(map.getKeyType()), leaves(map.getValueType()));
            case RowType row -> row.getFieldTypes().stream().flatMap(TypeParts::leaves);
            default -> Stream.of(type);
        };
    }
}
