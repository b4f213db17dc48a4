package dev.sluice.plugin.unity.credentials;

import com.google.auth.Credentials;
import com.google.common.base.Suppliers;
import dev.sluice.plugin.unity.api.StorageKeys;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.gcs.GcsFileSystemConfig;
import io.trino.filesystem.gcs.GcsFileSystemFactory;
import io.trino.filesystem.gcs.GcsStorageFactory;
import io.trino.spi.security.ConnectorIdentity;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** A client for each set of credentials. It holds nothing that must be closed: its threads end when they are idle. */
final class GcsClients {
    private final Supplier<GcsFileSystemConfig> settings;

    GcsClients(Supplier<GcsFileSystemConfig> settings) {
        this.settings = Suppliers.memoize(settings::get);
    }

    TrinoFileSystem open(Supplier<StorageKeys> keys) {
        GcsFileSystemConfig config = settings.get();
        // Objects belong to no project, but without one the library would ask the machine's metadata service.
        String project = Objects.requireNonNullElse(config.getProjectId(), "unused");
        GcsStorageFactory storage = new GcsStorageFactory(
                config, (builder, _) -> builder.setProjectId(project).setCredentials(new Bearer(keys)));
        return new GcsFileSystemFactory(config, storage).create(ConnectorIdentity.ofUser("unity"));
    }

    private static final class Bearer extends Credentials {
        private final transient Supplier<StorageKeys> keys;

        Bearer(Supplier<StorageKeys> keys) {
            this.keys = keys;
        }

        @Override
        public String getAuthenticationType() {
            return "OAuth2";
        }

        @Override
        public Map<String, List<String>> getRequestMetadata(URI uri) {
            return Map.of("Authorization", List.of("Bearer " + keys.get().get(StorageKeys.GCS_TOKEN)));
        }

        @Override
        public boolean hasRequestMetadata() {
            return true;
        }

        @Override
        public boolean hasRequestMetadataOnly() {
            return true;
        }

        @Override
        public void refresh() {}
    }
}
