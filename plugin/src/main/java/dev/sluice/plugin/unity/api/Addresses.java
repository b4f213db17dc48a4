package dev.sluice.plugin.unity.api;

/** The paths of one catalog's schemas and tables in the two APIs. */
record Addresses(String catalog) {
    String schema(String schema) {
        return "schemas/" + Urls.segment(catalog + "." + schema);
    }

    String table(String schema, String table) {
        return "tables/" + Urls.segment(fullName(schema, table));
    }

    String deltaSchema(String schema) {
        return "delta/v1/catalogs/%s/schemas/%s".formatted(Urls.segment(catalog), Urls.segment(schema));
    }

    String deltaTable(String schema, String table) {
        return deltaSchema(schema) + "/tables/" + Urls.segment(table);
    }

    String fullName(String schema, String table) {
        return String.join(".", catalog, schema, table);
    }
}
