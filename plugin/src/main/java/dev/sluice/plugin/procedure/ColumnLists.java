package dev.sluice.plugin.procedure;

import static io.trino.spi.type.VarcharType.VARCHAR;

import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;
import java.util.List;

public final class ColumnLists {
    private ColumnLists() {}

    /** A table property that names columns. */
    public static PropertyMetadata<?> property(String name, String description) {
        return new PropertyMetadata<>(
                name,
                description,
                new ArrayType(VARCHAR),
                List.class,
                null,
                false,
                names -> (List<?>) names,
                names -> names);
    }
}
