package dev.sluice.plugin.execute;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;

import dev.sluice.log.text.Sizes;
import dev.sluice.plugin.config.PropertyKinds;
import io.airlift.units.DataSize;
import io.trino.spi.TrinoException;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.SqlTimestampWithTimeZone;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * An argument of a procedure or a table function, and how its value is read.
 *
 * @param name in lower case
 * @param javaType the class in which Trino passes a value of the type
 */
public record Parameter<T>(
        String name, String description, Type type, Class<?> javaType, Function<Object, T> reader, boolean isRequired) {
    public static final Parameter<String> SCHEMA_NAME =
            text("schema_name", "The table's schema").required();
    public static final Parameter<String> TABLE_NAME =
            text("table_name", "The table's name").required();

    public static Parameter<String> text(String name, String description) {
        return of(name, description, VARCHAR, String.class);
    }

    public static Parameter<Boolean> flag(String name, String description) {
        return of(name, description, BOOLEAN, Boolean.class);
    }

    public static Parameter<Long> number(String name, String description) {
        return of(name, description, BIGINT, Long.class);
    }

    public static Parameter<DataSize> size(String name, String description) {
        return text(name, description).map(text -> Sizes.parse(name, text, INVALID_PROCEDURE_ARGUMENT));
    }

    public static <E extends Enum<E>> Parameter<E> choice(String name, String description, Class<E> choices) {
        return text(name, description)
                .map(text -> PropertyKinds.choose(name, text, choices, INVALID_PROCEDURE_ARGUMENT));
    }

    public static Parameter<List<String>> texts(String name, String description) {
        return of(name, description, new ArrayType(VARCHAR), List.class).map(values -> {
            List<String> texts = new ArrayList<>();
            for (Object value : values) {
                if (value == null) {
                    throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, name + " contains NULL");
                }
                texts.add((String) value);
            }
            return texts;
        });
    }

    /** Takes a date or a timestamp of any precision, but no text. Trino allows no such argument in a {@code CALL}. */
    public static Parameter<Instant> time(String name, String description) {
        return of(name, description, TimestampWithTimeZoneType.TIMESTAMP_TZ_PICOS, SqlTimestampWithTimeZone.class)
                .map(time -> time.toZonedDateTime().toInstant());
    }

    private static <V> Parameter<V> of(String name, String description, Type type, Class<V> javaType) {
        return new Parameter<>(name, description, type, javaType, javaType::cast, false);
    }

    public <R> Parameter<R> map(Function<T, R> next) {
        return new Parameter<>(name, description, type, javaType, reader.andThen(next), isRequired);
    }

    /** As a property without a default, whose value is passed on unread. */
    public PropertyMetadata<?> property() {
        return property(javaType);
    }

    private <V> PropertyMetadata<V> property(Class<V> valueType) {
        return new PropertyMetadata<>(name, description, type, valueType, null, false, valueType::cast, value -> value);
    }

    public Parameter<T> required() {
        return new Parameter<>(name, description, type, javaType, reader, true);
    }

    public Parameter<T> optional() {
        return new Parameter<>(name, description, type, javaType, reader, false);
    }
}
