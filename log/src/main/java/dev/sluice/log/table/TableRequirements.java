package dev.sluice.log.table;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.sluice.log.features.TableConfiguration.IN_COMMIT_TIMESTAMPS;
import static dev.sluice.log.features.TableFeature.CATALOG_MANAGED;
import static dev.sluice.log.features.TableFeature.IN_COMMIT_TIMESTAMP;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.SettableProperties;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The features and properties that a catalog demands of a table that it manages, with those that the protocol demands. */
public record TableRequirements(Set<String> features, Map<String, String> properties) {
    public TableRequirements {
        features = ImmutableSortedSet.<String>naturalOrder()
                .addAll(features)
                .add(CATALOG_MANAGED.protocolName(), IN_COMMIT_TIMESTAMP.protocolName())
                .build();
        Map<String, String> all = new TreeMap<>(properties);
        all.put(IN_COMMIT_TIMESTAMPS, "true");
        properties = ImmutableSortedMap.copyOf(all);
    }

    /** For a table that exists: a catalog may ask more of new tables than it once did. */
    public TableRequirements metBy(Protocol protocol, Metadata metadata) {
        return new TableRequirements(
                Sets.filter(features, name -> has(protocol, name)),
                Maps.filterEntries(properties, entry -> has(metadata, entry.getKey(), entry.getValue())));
    }

    /** The catalog knows this one table by its keys that are not Delta's, so no other table may carry them. */
    public Metadata removeTiesFrom(Metadata metadata) {
        return metadata.withConfiguration(Maps.filterKeys(
                metadata.configuration(), key -> SettableProperties.isDeltaKey(key) || !properties.containsKey(key)));
    }

    public Protocol removeTiesFrom(Protocol protocol) {
        return new Protocol(
                protocol.minReaderVersion(),
                protocol.minWriterVersion(),
                Sets.filter(protocol.readerFeatures(), name -> !name.equalsIgnoreCase(CATALOG_MANAGED.protocolName())),
                Sets.filter(protocol.writerFeatures(), name -> !name.equalsIgnoreCase(CATALOG_MANAGED.protocolName())));
    }

    public Metadata addTo(Metadata metadata) {
        Map<String, String> missing =
                Maps.filterEntries(properties, entry -> !has(metadata, entry.getKey(), entry.getValue()));
        return metadata.withConfiguration(Maps.filterKeys(
                        metadata.configuration(),
                        key -> missing.keySet().stream().noneMatch(other -> SettableProperties.isSameKey(other, key))))
                .withProperties(missing);
    }

    /** A feature that Sluice does not know is added too, so that the write is refused by its name. */
    public Protocol addTo(Protocol protocol) {
        return Protocols.union(
                protocol,
                new Protocol(
                        Protocol.READER_FEATURES_VERSION,
                        Protocol.WRITER_FEATURES_VERSION,
                        features.stream()
                                .filter(name -> TableFeature.named(name)
                                        .filter(TableFeature::bindsReaders)
                                        .isPresent())
                                .collect(toImmutableSet()),
                        features));
    }

    public void check(Protocol protocol, Metadata metadata) {
        for (String name : features) {
            if (!has(protocol, name)) {
                throw unmet("the table feature " + name);
            }
        }
        properties.forEach((key, value) -> {
            if (!has(metadata, key, value)) {
                throw unmet("the property %s to be '%s'".formatted(key, value));
            }
        });
    }

    private static TrinoException unmet(String requirement) {
        return new TrinoException(
                StandardErrorCode.NOT_SUPPORTED, "The catalog that manages the table requires " + requirement);
    }

    private static boolean has(Protocol protocol, String name) {
        return TableFeature.named(name)
                .map(feature -> feature.isIn(protocol))
                .orElseGet(() -> protocol.writerFeatures().contains(name));
    }

    private static boolean has(Metadata metadata, String key, String value) {
        return new TableConfiguration(metadata.configuration())
                .get(key)
                .filter(value::equalsIgnoreCase)
                .isPresent();
    }
}
