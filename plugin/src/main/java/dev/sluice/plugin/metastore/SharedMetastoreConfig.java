package dev.sluice.plugin.metastore;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.Duration;
import jakarta.annotation.Nullable;
import jakarta.validation.constraints.Min;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** How the catalog gets on with the other users of its metastore. */
public final class SharedMetastoreConfig {
    private @Nullable String hiveCatalogName;
    private boolean hideOtherTables;
    private boolean storeTableMetadata;
    private int storeThreads = 5;
    private Duration storeInterval = new Duration(1, TimeUnit.SECONDS);

    public Optional<String> getHiveCatalogName() {
        return Optional.ofNullable(hiveCatalogName);
    }

    @Config("delta.hive-catalog-name")
    @ConfigDescription("The catalog that serves the metastore's other tables")
    public void setHiveCatalogName(String value) {
        hiveCatalogName = value;
    }

    public boolean isHideOtherTables() {
        return hideOtherTables;
    }

    @Config("delta.hide-non-delta-lake-tables")
    @ConfigDescription("Leave the metastore's other tables out of listings")
    public void setHideOtherTables(boolean value) {
        hideOtherTables = value;
    }

    public boolean isStoreTableMetadata() {
        return storeTableMetadata;
    }

    @Config("delta.metastore.store-table-metadata")
    @ConfigDescription("Copy a table's version, schema and comment into the metastore after a commit")
    public void setStoreTableMetadata(boolean value) {
        storeTableMetadata = value;
    }

    @Min(0)
    public int getStoreThreads() {
        return storeThreads;
    }

    @Config("delta.metastore.store-table-metadata-threads")
    @ConfigDescription("Tables whose metadata is copied at once; at least one")
    public void setStoreThreads(int value) {
        storeThreads = value;
    }

    public Duration getStoreInterval() {
        return storeInterval;
    }

    @Config("delta.metastore.store-table-metadata-interval")
    @ConfigDescription("How long the copy waits, so that one serves several commits")
    public void setStoreInterval(Duration value) {
        storeInterval = value;
    }
}
