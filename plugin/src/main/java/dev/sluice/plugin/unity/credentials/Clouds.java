package dev.sluice.plugin.unity.credentials;

import dev.sluice.log.storage.StoreKind;
import dev.sluice.plugin.unity.api.StorageKeys;
import io.airlift.configuration.ConfigurationFactory;
import io.opentelemetry.api.OpenTelemetry;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.azure.AzureFileSystemConfig;
import io.trino.filesystem.gcs.GcsFileSystemConfig;
import io.trino.filesystem.s3.S3FileSystemConfig;
import io.trino.filesystem.s3.S3FileSystemStats;
import jakarta.annotation.PreDestroy;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Trino's clients of the three clouds, with the catalog file's settings but not its keys. No store need be switched on. */
public final class Clouds implements AutoCloseable {
    private final S3Clients s3;
    private final AzureClients azure;
    private final GcsClients gcs;

    /** @param catalog all of the catalog file */
    public Clouds(Map<String, String> catalog, OpenTelemetry telemetry, S3FileSystemStats statistics) {
        s3 = new S3Clients(() -> read(catalog, S3FileSystemConfig.class), telemetry, statistics);
        azure = new AzureClients(() -> read(catalog, AzureFileSystemConfig.class), telemetry);
        gcs = new GcsClients(() -> read(catalog, GcsFileSystemConfig.class));
    }

    private static <T> T read(Map<String, String> catalog, Class<T> type) {
        try (ConfigurationFactory settings = new ConfigurationFactory(catalog)) {
            return settings.build(type);
        }
    }

    /** The name of the secret without which a store cannot be reached. Empty for a store that is in no cloud. */
    static Optional<String> secretFor(Location location) {
        return switch (StoreKind.of(location)) {
            case S3, S3_DIRECTORY_BUCKET -> Optional.of(StorageKeys.S3_ACCESS_KEY);
            case AZURE -> Optional.of(StorageKeys.AZURE_TOKEN);
            case GCS -> Optional.of(StorageKeys.GCS_TOKEN);
            case LOCAL, MEMORY, OTHER -> Optional.empty();
        };
    }

    TrinoFileSystem open(Location folder, Supplier<StorageKeys> keys) {
        return switch (StoreKind.of(folder)) {
            case S3, S3_DIRECTORY_BUCKET -> s3.open(keys);
            case AZURE -> azure.open(folder, keys);
            case GCS -> gcs.open(keys);
            case LOCAL, MEMORY, OTHER -> throw new IllegalArgumentException(folder + " is in no cloud");
        };
    }

    AzureClients azure() {
        return azure;
    }

    @PreDestroy
    @Override
    public void close() {
        s3.close();
        azure.close();
    }
}
