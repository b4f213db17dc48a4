package dev.sluice.plugin.unity.credentials;

import dev.sluice.plugin.unity.api.StorageKeys;
import io.opentelemetry.api.OpenTelemetry;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.s3.S3FileSystemConfig;
import io.trino.filesystem.s3.S3FileSystemFactory;
import io.trino.filesystem.s3.S3FileSystemStats;
import io.trino.spi.security.ConnectorIdentity;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** One pool of connections for each S3 server, which all tables there share. */
final class S3Clients implements AutoCloseable {
    private static final String ANY_REGION = "us-east-1";

    private final Supplier<S3FileSystemConfig> settings;
    private final OpenTelemetry telemetry;
    private final S3FileSystemStats statistics;
    private final Map<Server, S3FileSystemFactory> factories = new ConcurrentHashMap<>();

    private record Server(Optional<String> endpoint, Optional<String> region, boolean pathStyle) {}

    /** @param settings makes a new copy of the catalog file's */
    S3Clients(Supplier<S3FileSystemConfig> settings, OpenTelemetry telemetry, S3FileSystemStats statistics) {
        this.settings = settings;
        this.telemetry = telemetry;
        this.statistics = statistics;
    }

    TrinoFileSystem open(Supplier<StorageKeys> keys) {
        StorageKeys first = keys.get();
        Server server = new Server(
                first.find(StorageKeys.S3_ENDPOINT),
                first.find(StorageKeys.S3_REGION),
                first.find(StorageKeys.S3_PATH_STYLE).map(Boolean::parseBoolean).orElse(false));
        TrinoFileSystem client =
                factories.computeIfAbsent(server, this::connect).create(ConnectorIdentity.ofUser("unity"));
        AwsCredentialsProvider current = () -> credentials(keys.get());
        PrivateFields.change(client, "context", context -> {
            Method with = context.getClass().getMethod("withCredentialsProviderOverride", AwsCredentialsProvider.class);
            with.setAccessible(true);
            return with.invoke(context, current);
        });
        return client;
    }

    private S3FileSystemFactory connect(Server server) {
        // A request without vended keys must not go out with the node's own.
        S3FileSystemConfig config = settings.get().setAuthType(S3FileSystemConfig.S3AuthType.ANONYMOUS);
        // The catalog may know a store by an address that this cluster cannot reach.
        if (config.getEndpoint() == null) {
            server.endpoint()
                    .ifPresent(endpoint -> config.setEndpoint(endpoint).setPathStyleAccess(server.pathStyle()));
            server.region().ifPresent(config::setRegion);
        }
        if (config.getRegion() == null) {
            config.setRegion(server.region().orElse(ANY_REGION));
            config.setCrossRegionAccessEnabled(config.getEndpoint() == null);
        }
        return new S3FileSystemFactory(telemetry, config, statistics);
    }

    private static AwsCredentials credentials(StorageKeys keys) {
        String accessKey = keys.get(StorageKeys.S3_ACCESS_KEY);
        String secretKey = keys.get(StorageKeys.S3_SECRET_KEY);
        return keys.find(StorageKeys.S3_SESSION_TOKEN)
                .<AwsCredentials>map(token -> AwsSessionCredentials.create(accessKey, secretKey, token))
                .orElseGet(() -> AwsBasicCredentials.create(accessKey, secretKey));
    }

    @Override
    public void close() {
        factories.values().forEach(S3FileSystemFactory::destroy);
    }
}
