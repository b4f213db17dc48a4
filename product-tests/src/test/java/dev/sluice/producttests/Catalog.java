package dev.sluice.producttests;

import dev.sluice.producttests.services.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * A store with a metastore.
 *
 * @param warehouse the parent of its schemas' folders
 * @param placesSchemas whether the metastore puts a schema there by itself
 */
record Catalog(String name, Store store, Map<String, String> metastore, String warehouse, boolean placesSchemas) {
    Map<String, String> properties() {
        Map<String, String> properties = new HashMap<>(store.catalogProperties());
        properties.putAll(metastore);
        properties.put("delta.register-table-procedure.enabled", "true");
        return properties;
    }

    /** A location for an external table, outside the warehouse. */
    String newLocation() {
        return store.location("external/" + UUID.randomUUID());
    }

    /** Creates the catalog if the server lacks it, and a schema with a new name. Returns the schema's qualified name. */
    String newSchema(Sql sql) {
        sql.createCatalog(name, properties());
        if (placesSchemas) {
            return sql.newSchema(name);
        }
        String schema = "test_" + UUID.randomUUID().toString().replace("-", "");
        sql.update("CREATE SCHEMA %s.%s WITH (location = '%s/%s')".formatted(name, schema, warehouse, schema));
        return name + "." + schema;
    }
}
