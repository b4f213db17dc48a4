package dev.sluice.plugin.view;

import io.trino.spi.connector.SchemaTableName;

/** Names and text as SQL. */
public final class SqlNames {
    private SqlNames() {}

    public static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String quote(String catalog, SchemaTableName table) {
        return String.join(".", quote(catalog), quote(table.getSchemaName()), quote(table.getTableName()));
    }

    public static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
