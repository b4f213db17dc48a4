package dev.sluice.optimizeprocedure.health;

import static java.util.Locale.ENGLISH;

import io.trino.spi.connector.SchemaTableName;

/** In the order in which they are best run. */
public enum Remedy {
    OPTIMIZE,
    BUILD_INDEX,
    MAINTAIN,
    VACUUM,
    CHECKPOINT;

    String statement(String catalog, SchemaTableName table) {
        if (this == CHECKPOINT) {
            return "CALL %s.system.checkpoint(%s, %s)"
                    .formatted(
                            quote(catalog, "\""), quote(table.getSchemaName(), "'"), quote(table.getTableName(), "'"));
        }
        return "ALTER TABLE %s.%s.%s EXECUTE %s"
                .formatted(
                        quote(catalog, "\""),
                        quote(table.getSchemaName(), "\""),
                        quote(table.getTableName(), "\""),
                        name().toLowerCase(ENGLISH));
    }

    private static String quote(String text, String mark) {
        return mark + text.replace(mark, mark + mark) + mark;
    }
}
