package dev.sluice.plugin.unity;

import com.google.inject.Binder;
import com.google.inject.BindingAnnotation;
import com.google.inject.Provides;
import com.google.inject.Scopes;
import com.google.inject.Singleton;
import com.google.inject.multibindings.OptionalBinder;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.commit.CommitModule;
import dev.sluice.plugin.unity.api.CommitsApi;
import dev.sluice.plugin.unity.api.CredentialsApi;
import dev.sluice.plugin.unity.api.NamesApi;
import dev.sluice.plugin.unity.api.Requests;
import dev.sluice.plugin.unity.api.UnityConfig;
import dev.sluice.plugin.unity.credentials.Clouds;
import dev.sluice.plugin.unity.credentials.VendedCredentials;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.airlift.configuration.ConfigBinder;
import io.airlift.http.client.HttpClient;
import io.airlift.http.client.HttpClientBinder;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.opentelemetry.api.OpenTelemetry;
import io.trino.filesystem.s3.S3FileSystemStats;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Binds {@code TableCatalog} to the Unity Catalog that the {@code unity.*} properties name. */
public final class UnityModule extends AbstractConfigurationAwareModule {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.FIELD, ElementType.PARAMETER, ElementType.METHOD})
    @BindingAnnotation
    public @interface ForUnity {}

    private Map<String, String> catalogFile = Map.of();

    @Override
    protected void setup(Binder binder) {
        catalogFile = getProperties();
        ConfigBinder.configBinder(binder).bindConfig(UnityConfig.class);
        HttpClientBinder.httpClientBinder(binder)
                .bindHttpClient("unity", ForUnity.class)
                .withConfigDefaults(config -> config.setRequestTimeout(new Duration(30, TimeUnit.SECONDS))
                        .setMaxResponseContentLength(DataSize.of(256, DataSize.Unit.MEGABYTE))
                        .setMaxConnectionsPerServer(64)
                        .setSelectorCount(1)
                        .setMinThreads(1));
        OptionalBinder.newOptionalBinder(binder, S3FileSystemStats.class);
        for (Class<?> service : List.of(Directory.class, UnityTables.class, ExternalDefinitions.class)) {
            binder.bind(service).in(Scopes.SINGLETON);
        }
        for (Class<?> service : List.of(
                NamesApi.class, CommitsApi.class, CredentialsApi.class, UnityViews.class, UnityMetastores.class)) {
            binder.bind(service);
        }
        binder.bind(TableCatalog.class).to(UnityCatalog.class).in(Scopes.SINGLETON);
        CommitModule.bindHook(binder, ExternalDefinitions.class);
    }

    @Provides
    @Singleton
    static Requests requests(UnityConfig config, @ForUnity HttpClient client) {
        return new Requests(config, client, InstantSource.system(), Thread::sleep);
    }

    @Provides
    @Singleton
    Clouds clouds(OpenTelemetry telemetry, Optional<S3FileSystemStats> statistics) {
        return new Clouds(catalogFile, telemetry, statistics.orElseGet(S3FileSystemStats::new));
    }

    @Provides
    @Singleton
    static VendedCredentials credentials(UnityConfig config, CredentialsApi api, Clouds clouds) {
        return new VendedCredentials(config, api, clouds, InstantSource.system());
    }
}
