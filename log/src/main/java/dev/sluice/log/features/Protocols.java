package dev.sluice.log.features;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;

import com.google.common.collect.Sets;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which protocols Sluice can read and write, and the lowest one that a table needs. */
public final class Protocols {
    private static final Protocol LOWEST = new Protocol(1, 2, Set.of(), Set.of());

    private Protocols() {}

    public static void checkReadable(Protocol protocol) {
        check(
                "reader",
                protocol.minReaderVersion(),
                Protocol.READER_FEATURES_VERSION,
                protocol.readerFeatures(),
                name -> TableFeature.named(name)
                        .filter(TableFeature::bindsReaders)
                        .isPresent());
    }

    /** For work that writes no data file and no schema of its own: a vacuum, a checkpoint, a clone or a restore. */
    public static void checkMaintainable(Protocol protocol) {
        checkWriter(protocol, _ -> true);
    }

    public static void checkWritable(Protocol protocol, Metadata metadata) {
        checkWriter(protocol, feature -> !feature.binds(protocol, metadata));
    }

    /** Whether a table that can be maintained can also be written. */
    public static boolean isWritable(Protocol protocol, Metadata metadata) {
        return Stream.of(ForeignFeature.values()).noneMatch(feature -> feature.binds(protocol, metadata));
    }

    private static void checkWriter(Protocol protocol, Predicate<ForeignFeature> isHarmless) {
        check(
                "writer",
                protocol.minWriterVersion(),
                Protocol.WRITER_FEATURES_VERSION,
                protocol.writerFeatures(),
                name -> TableFeature.named(name)
                                .filter(feature -> feature != TableFeature.COORDINATED_COMMITS)
                                .isPresent()
                        || ForeignFeature.named(name).filter(isHarmless).isPresent());
    }

    private static void check(
            String role, int version, int highest, Set<String> features, Predicate<String> isSupported) {
        if (version > highest) {
            throw new TrinoException(
                    SLUICE_UNSUPPORTED_FEATURE,
                    "The protocol needs %s version %s, and Sluice supports up to %s".formatted(role, version, highest));
        }
        List<String> unknown = features.stream().filter(isSupported.negate()).toList();
        if (!unknown.isEmpty()) {
            throw new TrinoException(
                    SLUICE_UNSUPPORTED_FEATURE,
                    "The protocol needs %s features that Sluice does not support: %s"
                            .formatted(role, String.join(", ", unknown)));
        }
    }

    /**
     * The lowest protocol for a new table, so that old readers keep working.
     *
     * @param requested features to have even if the metadata does not use them
     */
    public static Protocol lowestFor(Metadata metadata, Set<TableFeature> requested) {
        return extend(LOWEST, UsedFeatures.of(metadata, requested));
    }

    /** The lowest protocol that keeps all that the current one has or implies, and adds what the metadata uses. */
    public static Protocol upgrade(Protocol current, Metadata metadata) {
        return upgrade(current, metadata, Set.of());
    }

    /** @param requested features to have even if the metadata does not use them */
    public static Protocol upgrade(Protocol current, Metadata metadata, Set<TableFeature> requested) {
        Set<TableFeature> features = UsedFeatures.of(metadata, requested);
        if (features.stream().allMatch(feature -> feature.isIn(current) && feature.bindsWritersOf(current))) {
            return current;
        }
        // Any feature that the old version numbers imply may have been used in a version that can still be read.
        Stream.of(TableFeature.values())
                .filter(feature -> feature.isIn(current))
                .forEach(features::add);
        return extend(current, features);
    }

    /** The lowest protocol that keeps all that the current one has or implies, and adds all that another does. */
    public static Protocol union(Protocol current, Protocol other) {
        if (Stream.of(TableFeature.values()).allMatch(feature -> !feature.isIn(other) || feature.isIn(current))
                && Sets.difference(other.writerFeatures(), current.writerFeatures()).stream()
                        .allMatch(name -> TableFeature.named(name).isPresent())) {
            return current;
        }
        return extend(
                new Protocol(
                        Math.max(current.minReaderVersion(), other.minReaderVersion()),
                        Math.max(current.minWriterVersion(), other.minWriterVersion()),
                        Sets.union(current.readerFeatures(), other.readerFeatures()),
                        Sets.union(current.writerFeatures(), other.writerFeatures())),
                Stream.of(TableFeature.values())
                        .filter(feature -> feature.isIn(current) || feature.isIn(other))
                        .collect(toImmutableSet()));
    }

    /**
     * The lowest protocol with all that the current one has or implies but for one feature.
     *
     * @param added features to have as well
     */
    public static Protocol without(Protocol current, TableFeature dropped, Set<TableFeature> added) {
        Set<TableFeature> kept = Stream.of(TableFeature.values())
                .filter(feature -> added.contains(feature) || (feature != dropped && feature.isIn(current)))
                .collect(toImmutableSet());
        Protocol byVersions = extend(new Protocol(1, 1, Set.of(), Set.of()), kept);
        // Version numbers imply all features below them, and cannot stand for one that Sluice does not implement.
        if (byVersions.minWriterVersion() < Protocol.WRITER_FEATURES_VERSION
                && current.writerFeatures().stream()
                        .allMatch(name -> TableFeature.named(name).isPresent())
                && Stream.of(TableFeature.values())
                        .allMatch(feature -> feature.bindsWritersOf(byVersions) == kept.contains(feature))) {
            return byVersions;
        }
        return extend(
                new Protocol(
                        1,
                        Protocol.WRITER_FEATURES_VERSION,
                        Sets.filter(current.readerFeatures(), name -> !dropped.isNamed(name)),
                        Sets.filter(current.writerFeatures(), name -> !dropped.isNamed(name))),
                kept);
    }

    /** The features that a table has without using them, of those that no version number implies. */
    public static List<TableFeature> unusedFeatures(Protocol protocol, Metadata metadata) {
        if (protocol.minWriterVersion() < Protocol.WRITER_FEATURES_VERSION) {
            return List.of();
        }
        Set<TableFeature> used = UsedFeatures.of(metadata, Set.of());
        return Stream.of(TableFeature.values())
                .filter(feature -> feature.writerVersion() == Protocol.WRITER_FEATURES_VERSION)
                .filter(feature -> feature.isIn(protocol) && !used.contains(feature))
                .toList();
    }

    private static Protocol extend(Protocol base, Set<TableFeature> features) {
        int reader = features.stream().mapToInt(TableFeature::readerVersion).reduce(base.minReaderVersion(), Math::max);
        int writer = features.stream().mapToInt(TableFeature::writerVersion).reduce(base.minWriterVersion(), Math::max);
        return new Protocol(
                reader,
                writer,
                reader == Protocol.READER_FEATURES_VERSION
                        ? names(base.readerFeatures(), Sets.filter(features, TableFeature::bindsReaders))
                        : Set.of(),
                writer == Protocol.WRITER_FEATURES_VERSION ? names(base.writerFeatures(), features) : Set.of());
    }

    /** A feature that is listed by its preview name keeps that name. */
    private static Set<String> names(Set<String> listed, Set<TableFeature> features) {
        return Stream.concat(
                        listed.stream(),
                        features.stream()
                                .filter(feature -> listed.stream().noneMatch(feature::isNamed))
                                .map(TableFeature::protocolName))
                .collect(toImmutableSet());
    }
}
