package dev.sluice.plugin;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.reflect.TypeToken;
import com.google.inject.Binding;
import com.google.inject.spi.Elements;
import dev.sluice.log.text.Durations;
import dev.sluice.log.text.Sizes;
import dev.sluice.plugin.config.NamesConfig;
import dev.sluice.plugin.config.PropertyKinds;
import dev.sluice.plugin.unity.api.UnityConfig;
import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigurationFactory;
import io.airlift.configuration.LegacyConfig;
import io.airlift.http.client.HttpClientConfig;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.trino.filesystem.azure.AzureFileSystemConfig;
import io.trino.filesystem.gcs.GcsFileSystemConfig;
import io.trino.filesystem.s3.S3FileSystemConfig;
import io.trino.filesystem.s3.S3SecurityMappingConfig;
import io.trino.metastore.cache.CachingHiveMetastoreConfig;
import io.trino.metastore.cache.ImpersonationCachingConfig;
import io.trino.plugin.base.security.FileBasedAccessControlConfig;
import io.trino.plugin.hive.metastore.thrift.ThriftMetastoreConfig;
import io.trino.spi.TrinoException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Spells the durations, sizes and modes of a catalog file as Airlift reads them, since it takes no other parser. */
final class CatalogValues {
    private static final Type SIZES = new TypeToken<List<DataSize>>() {}.getType();

    /** Trino's modules bind these only for some catalogs. Sluice's own are found in its module. */
    private static final ImmutableList<Class<?>> CLIENT_CONFIGS = ImmutableList.of(
            AzureFileSystemConfig.class,
            CachingHiveMetastoreConfig.class,
            FileBasedAccessControlConfig.class,
            GcsFileSystemConfig.class,
            ImpersonationCachingConfig.class,
            NamesConfig.class,
            S3FileSystemConfig.class,
            S3SecurityMappingConfig.class,
            ThriftMetastoreConfig.class,
            UnityConfig.class);

    private static final String UNITY = "unity.";
    private static final Pattern QUOTED = Pattern.compile("\\s*([\"']).*\\1\\s*");

    /** Their class lies in a class loader of its own. */
    private static final ImmutableList<String> HADOOP_DURATIONS = ImmutableList.of(
            "hive.dfs-timeout",
            "hive.dfs.connect.timeout",
            "hive.dfs.ipc-ping-interval",
            "hive.dfs.key-provider.cache-ttl");

    private static final ImmutableMap<String, Type> TYPES = findTypes();

    private CatalogValues() {}

    static Map<String, String> respell(Map<String, String> properties) {
        return ImmutableMap.copyOf(Maps.transformEntries(
                properties, (name, text) -> respell(name, text, TYPES.getOrDefault(name, String.class))));
    }

    private static String respell(String name, String text, Type type) {
        if (type == Duration.class) {
            return Durations.toAirlift(Durations.parse(name, unquoted(name, text), CONFIGURATION_INVALID))
                    .toString();
        }
        if (type == DataSize.class) {
            return Sizes.parse(name, unquoted(name, text), CONFIGURATION_INVALID)
                    .toString();
        }
        if (type.equals(SIZES)) {
            return Splitter.on(',')
                    .trimResults()
                    .omitEmptyStrings()
                    .splitToStream(text)
                    .map(size -> respell(name, size, DataSize.class))
                    .collect(joining(","));
        }
        if (type instanceof Class<?> choices && choices.isEnum()) {
            List<String> names = Stream.of(choices.getEnumConstants())
                    .map(choice -> ((Enum<?>) choice).name())
                    .toList();
            return names.get(PropertyKinds.indexOfChoice(name, unquoted(name, text), names, CONFIGURATION_INVALID));
        }
        // A secret may begin with a quote, but one in quotes would fail only as a wrong one.
        if (name.startsWith(UNITY) && QUOTED.matcher(text).matches()) {
            throw quoted(name);
        }
        return type instanceof Class<?> plain && (plain.isPrimitive() || plain == URI.class)
                ? unquoted(name, text).strip()
                : text;
    }

    private static String unquoted(String name, String text) {
        if (text.startsWith("\"") || text.startsWith("'")) {
            throw quoted(name);
        }
        return text;
    }

    /** Without the value, which may be a secret. */
    private static TrinoException quoted(String name) {
        return new TrinoException(
                CONFIGURATION_INVALID,
                name
                        + " is in quotes. A catalog file takes quotes as part of a value: remove them from all its values");
    }

    private static ImmutableMap<String, Type> findTypes() {
        ImmutableMap.Builder<String, Type> types = ImmutableMap.builder();
        HADOOP_DURATIONS.forEach(name -> types.put(name, Duration.class));
        Stream.concat(CLIENT_CONFIGS.stream(), boundClasses().stream())
                .flatMap(config -> Stream.of(config.getMethods()))
                .forEach(
                        setter -> names(setter).forEach(name -> types.put(name, setter.getGenericParameterTypes()[0])));
        for (Method setter : HttpClientConfig.class.getMethods()) {
            names(setter).forEach(name -> types.put(UNITY + name, setter.getGenericParameterTypes()[0]));
        }
        return types.buildKeepingLast();
    }

    /** Only lists the module's bindings, which starts nothing. */
    private static List<Class<?>> boundClasses() {
        try (ConfigurationFactory defaults = new ConfigurationFactory(Map.of())) {
            SluiceModule module = new SluiceModule(UnaryOperator.identity());
            module.setConfigurationFactory(defaults);
            return Elements.getElements(module).stream()
                    .filter(Binding.class::isInstance)
                    .<Class<?>>map(binding ->
                            ((Binding<?>) binding).getKey().getTypeLiteral().getRawType())
                    .toList();
        }
    }

    private static Stream<String> names(Method setter) {
        return Stream.concat(
                Stream.ofNullable(setter.getAnnotation(Config.class)).map(Config::value),
                Stream.ofNullable(setter.getAnnotation(LegacyConfig.class)).flatMap(old -> Stream.of(old.value())));
    }
}
