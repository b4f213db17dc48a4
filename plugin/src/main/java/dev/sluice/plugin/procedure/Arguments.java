package dev.sluice.plugin.procedure;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Enums;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;
import java.util.stream.Stream;

/** Arguments that vacuum, clone and restore share. */
public final class Arguments {
    public static final Procedure.Argument VERSION = optional("VERSION", BIGINT);
    public static final Procedure.Argument TIMESTAMP = optional("TIMESTAMP", VARCHAR);
    public static final PropertyMetadata<Long> VERSION_PROPERTY =
            PropertyMetadata.longProperty("version", "The version to take", null, false);
    public static final PropertyMetadata<String> TIMESTAMP_PROPERTY = PropertyMetadata.stringProperty(
            "timestamp", "The time at which the version to take was current", null, false);

    private Arguments() {}

    public static Procedure.Argument optional(String name, Type type) {
        return new Procedure.Argument(name, type, false, null);
    }

    public static <T extends Enum<T>> T mode(@Nullable String text, T byDefault) {
        if (text == null) {
            return byDefault;
        }
        Class<T> type = byDefault.getDeclaringClass();
        return Enums.getIfPresent(type, text.toUpperCase(ENGLISH))
                .toJavaUtil()
                .orElseThrow(() -> new TrinoException(
                        INVALID_PROCEDURE_ARGUMENT,
                        "mode is '%s', and must be %s"
                                .formatted(
                                        text,
                                        Stream.of(type.getEnumConstants())
                                                .map(mode -> "'" + mode.name().toLowerCase(ENGLISH) + "'")
                                                .collect(joining(" or ")))));
    }

    public static TableEntry existing(SluiceTransaction transaction, SchemaTableName name) {
        return transaction
                .entry(name)
                .orElseThrow(() -> new TrinoException(
                        StandardErrorCode.TABLE_NOT_FOUND, "Table %s does not exist".formatted(name)));
    }
}
