package dev.sluice.plugin.procedure;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import com.google.common.base.Strings;
import com.google.common.collect.MoreCollectors;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.procedure.Procedure;
import jakarta.annotation.Nullable;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;

/** What the procedures of the schema {@code system} share. */
public final class SystemProcedures {
    private SystemProcedures() {}

    /** A procedure that calls the public method of that name. */
    public static Procedure of(String name, Object target, String methodName, Procedure.Argument... arguments) {
        Method method = Stream.of(target.getClass().getMethods())
                .filter(candidate -> candidate.getName().equals(methodName))
                .collect(MoreCollectors.onlyElement());
        try {
            return new Procedure(
                    "system",
                    name,
                    List.of(arguments),
                    MethodHandles.lookup().unreflect(method).bindTo(target));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    public static SchemaTableName tableName(@Nullable String schemaName, @Nullable String tableName) {
        return new SchemaTableName(required("schema_name", schemaName), required("table_name", tableName));
    }

    public static String required(String argument, @Nullable String value) {
        if (Strings.isNullOrEmpty(value)) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, argument + " cannot be null or empty");
        }
        return value;
    }
}
