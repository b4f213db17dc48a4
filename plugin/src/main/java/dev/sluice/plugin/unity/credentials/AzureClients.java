package dev.sluice.plugin.unity.credentials;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.Context;
import com.google.common.base.CharMatcher;
import dev.sluice.plugin.unity.api.StorageKeys;
import io.opentelemetry.api.OpenTelemetry;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.azure.AzureAuthSasToken;
import io.trino.filesystem.azure.AzureFileSystemConfig;
import io.trino.filesystem.azure.AzureFileSystemConstants;
import io.trino.filesystem.azure.AzureFileSystemFactory;
import io.trino.spi.security.ConnectorIdentity;
import jakarta.annotation.Nullable;
import java.util.Map;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A signature is part of a URL. The SDK logs and traces URLs, so it gets a stand-in that is replaced as a request leaves. */
final class AzureClients implements AutoCloseable {
    private static final String STAND_IN = "sig=vended-by-the-catalog";

    private final Supplier<AzureFileSystemConfig> settings;
    private final OpenTelemetry telemetry;
    private @Nullable AzureFileSystemFactory factory;

    AzureClients(Supplier<AzureFileSystemConfig> settings, OpenTelemetry telemetry) {
        this.settings = settings;
        this.telemetry = telemetry;
    }

    TrinoFileSystem open(Location folder, Supplier<StorageKeys> keys) {
        String account = folder.host().orElse("").replaceFirst("\\..*", "");
        TrinoFileSystem client = factory()
                .create(ConnectorIdentity.forUser("unity")
                        .withExtraCredentials(Map.of(
                                AzureFileSystemConstants.EXTRA_CREDENTIALS_AZURE_SAS_TOKEN_PREFIX + account, STAND_IN))
                        .build());
        PrivateFields.change(client, "httpClient", network -> new Signing((HttpClient) network, keys));
        return client;
    }

    synchronized AzureFileSystemFactory factory() {
        if (factory == null) {
            factory = new AzureFileSystemFactory(telemetry, new AzureAuthSasToken(Map.of()), settings.get());
        }
        return factory;
    }

    @Override
    public synchronized void close() {
        if (factory != null) {
            factory.destroy();
        }
    }

    private record Signing(HttpClient network, Supplier<StorageKeys> keys) implements HttpClient {
        @Override
        public Mono<HttpResponse> send(HttpRequest request) {
            return send(request, Context.NONE);
        }

        /** A renewal waits for the catalog, which a thread of the event loop must not. */
        @Override
        public Mono<HttpResponse> send(HttpRequest request, Context context) {
            return Mono.fromSupplier(() -> signed(request))
                    .subscribeOn(Schedulers.boundedElastic())
                    .flatMap(signed -> network.send(signed, context));
        }

        @Override
        public HttpResponse sendSync(HttpRequest request, Context context) {
            return network.sendSync(signed(request), context);
        }

        private HttpRequest signed(HttpRequest request) {
            String signature = CharMatcher.is('?').trimLeadingFrom(keys.get().get(StorageKeys.AZURE_TOKEN));
            return request.copy().setUrl(request.getUrl().toString().replace(STAND_IN, signature));
        }
    }
}
