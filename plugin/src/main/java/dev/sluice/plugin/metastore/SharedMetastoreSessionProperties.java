package dev.sluice.plugin.metastore;

import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;
import java.util.Optional;

record SharedMetastoreSessionProperties(SharedMetastoreConfig config) implements SessionPropertiesProvider {
    private static final String HIVE_CATALOG = "hive_catalog_name";
    private static final String STORE_METADATA = "store_table_metadata";

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return List.of(
                PropertyMetadata.stringProperty(
                        HIVE_CATALOG,
                        "The catalog that serves the metastore's other tables",
                        config.getHiveCatalogName().orElse(null),
                        true),
                PropertyMetadata.booleanProperty(
                        STORE_METADATA,
                        "Copy a table's version, schema and comment into the metastore after a commit",
                        config.isStoreTableMetadata(),
                        false));
    }

    static Optional<String> hiveCatalog(ConnectorSession session) {
        return Optional.ofNullable(session.getProperty(HIVE_CATALOG, String.class))
                .filter(name -> !name.isEmpty());
    }

    static boolean isStoreTableMetadata(ConnectorSession session) {
        return session.getProperty(STORE_METADATA, Boolean.class);
    }
}
