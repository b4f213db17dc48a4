package dev.sluice.optimizeprocedure.restore;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static dev.sluice.log.features.TableConfiguration.DELETED_FILE_RETENTION;
import static dev.sluice.log.features.TableConfiguration.LOG_CLEANUP;
import static dev.sluice.log.features.TableConfiguration.LOG_RETENTION;
import static dev.sluice.log.features.TableConfiguration.MAX_COLUMN_ID;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.cleanup.LogCleanup;
import dev.sluice.log.definition.ClusteringDomain;
import dev.sluice.log.features.ForeignFeature;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.SettableProperties;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.table.DeltaTable;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gives a table the schema and properties of another version, but for what describes or protects its own history. */
public final class Redefinition {
    /** These hold version numbers and times of one table's log, or say what else its folder holds. */
    private static final ImmutableList<String> OWN_PROPERTIES = ImmutableList.of(
            TableConfiguration.CHECKPOINT_PROTECTION_VERSION,
            TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_VERSION,
            TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_TIME,
            ForeignFeature.UNIVERSAL_FORMATS);

    private Redefinition() {}

    /**
     * A version's definition as a table can take it: without the ties to its own catalog, and with all that the
     * table's catalog requires.
     *
     * @param current empty for a new table
     */
    public static TableHeader headerFor(Snapshot version, DeltaTable table, Optional<TableHeader> current) {
        TableHeader free = version.header().apartFromCatalog(version.table());
        return TableHeader.requirements(table, current).map(free::meeting).orElse(free);
    }

    /** The wanted properties, as a table may have them after its current version, or as a new table may. */
    public static Map<String, String> properties(Optional<TableHeader> current, TableHeader wanted) {
        Map<String, String> properties = new LinkedHashMap<>(wanted.metadata().configuration());
        properties.keySet().removeIf(Redefinition::isOwn);
        current.ifPresent(header -> {
            TableConfiguration own = header.configuration();
            properties.putAll(Maps.filterKeys(own.properties(), Redefinition::isOwn));
            // Time travel reads the commits' times from the version at which they began.
            if (header.hasInCommitTimestamps() && !wanted.hasInCommitTimestamps()) {
                set(properties, TableConfiguration.IN_COMMIT_TIMESTAMPS, Optional.of("true"));
            }
            // A mode that was not in force must not come into force under the table's protocol.
            if (wanted.schema().mappingMode() != wanted.configuration().columnMappingMode()) {
                set(properties, TableConfiguration.COLUMN_MAPPING_MODE, Optional.empty());
            }
            // A column's id is never used again.
            if (own.number(MAX_COLUMN_ID).orElse(0L)
                    > wanted.configuration().number(MAX_COLUMN_ID).orElse(0L)) {
                keep(properties, own, MAX_COLUMN_ID);
            }
            keepRetention(properties, own, wanted.configuration());
        });
        return properties;
    }

    private static boolean isOwn(String key) {
        return OWN_PROPERTIES.stream().anyMatch(own -> SettableProperties.isSameKey(own, key));
    }

    /** The table's history stays, so only a statement that names a retention may shorten it. */
    private static void keepRetention(
            Map<String, String> properties, TableConfiguration own, TableConfiguration wanted) {
        Duration files = own.deletedFileRetention();
        Map.of(
                        DELETED_FILE_RETENTION,
                        files,
                        LOG_RETENTION,
                        own.retention(LOG_RETENTION).orElse(Comparators.max(LogCleanup.DEFAULT_RETENTION, files)))
                .forEach((key, promised) -> {
                    if (wanted.retention(key)
                            .filter(length -> length.compareTo(promised) >= 0)
                            .isEmpty()) {
                        keep(properties, own, key);
                    }
                });
        if (own.get(LOG_CLEANUP).isPresent() && !own.isEnabled(LOG_CLEANUP)) {
            keep(properties, own, LOG_CLEANUP);
        }
    }

    /** As it is spelled, so that a definition that has not changed stays equal. */
    private static void keep(Map<String, String> properties, TableConfiguration own, String key) {
        set(properties, key, Optional.empty());
        properties.putAll(Maps.filterKeys(own.properties(), other -> SettableProperties.isSameKey(key, other)));
    }

    /** Sets or removes a property, whose key may be in any of its spellings. */
    public static void set(Map<String, String> properties, String key, Optional<String> value) {
        properties.keySet().removeIf(other -> SettableProperties.isSameKey(key, other));
        value.ifPresent(text -> properties.put(key, text));
    }

    /** The protocol, metadata, clustering columns and mark of row ids, where they differ. */
    public static List<Action> actions(
            TableHeader current, TableHeader wanted, Metadata wantedMetadata, HighWaterMarks marks) {
        Metadata metadata = marks.applyTo(wantedMetadata);
        Protocol protocol = protocol(current, wanted);
        Protocols.checkMaintainable(protocol);
        checkIceberg(current, wanted, protocol);
        List<Action> actions = new ArrayList<>();
        if (!protocol.equals(current.protocol())) {
            actions.add(protocol);
        }
        if (!metadata.equals(current.metadata())) {
            actions.add(metadata);
        }
        DomainMetadata clustering = current.domains().get(ClusteringDomain.NAME);
        if (TableFeature.CLUSTERING.isIn(protocol)) {
            Optional.ofNullable(wanted.domains().get(ClusteringDomain.NAME))
                    .or(() -> Optional.ofNullable(clustering).map(_ -> ClusteringDomain.NO_COLUMNS))
                    .filter(domain -> !domain.equals(clustering))
                    .ifPresent(actions::add);
        } else if (clustering != null) {
            actions.add(new DomainMetadata(ClusteringDomain.NAME, clustering.configuration(), true));
        }
        marks.rowIdMark().ifPresent(actions::add);
        return actions;
    }

    /** A protocol only grows, but a partitioned table must not have the feature clustering, which binds no reader. */
    private static Protocol protocol(TableHeader current, TableHeader wanted) {
        Protocol union = Protocols.union(current.protocol(), wanted.protocol());
        return wanted.metadata().partitionColumns().isEmpty()
                ? union
                : new Protocol(
                        union.minReaderVersion(),
                        union.minWriterVersion(),
                        union.readerFeatures(),
                        Sets.filter(
                                union.writerFeatures(),
                                name -> !name.equalsIgnoreCase(TableFeature.CLUSTERING.protocolName())));
    }

    /** The wanted files and schema met the rules of their own version. These rules are about the change. */
    private static void checkIceberg(TableHeader current, TableHeader wanted, Protocol protocol) {
        String formats =
                current.configuration().get(ForeignFeature.UNIVERSAL_FORMATS).orElse("");
        if (formats.toLowerCase(ENGLISH).contains("iceberg")) {
            throw refusal("Sluice writes no Iceberg metadata (%s), so Iceberg's readers would keep seeing the old rows"
                    .formatted(ForeignFeature.UNIVERSAL_FORMATS));
        }
        if (ForeignFeature.ICEBERG_COMPAT_V1.binds(protocol, wanted.metadata())
                && TableFeature.DELETION_VECTORS.isIn(protocol)) {
            throw refusal("icebergCompatV1 rules out the feature deletionVectors, which the table has");
        }
        List<String> before = current.metadata().partitionColumns();
        List<String> after = wanted.metadata().partitionColumns();
        if (ForeignFeature.isIcebergCompatible(protocol)
                && !Protocols.isWritable(protocol, wanted.metadata())
                && !before.isEmpty()
                && !after.isEmpty()
                && !before.equals(after)) {
            throw refusal("compatibility with Iceberg rules out a change of the partition columns from %s to %s"
                    .formatted(before, after));
        }
    }

    private static TrinoException refusal(String reason) {
        return new TrinoException(
                SLUICE_UNSUPPORTED_FEATURE,
                "The table cannot take that version: %s. Clone the version to a new table instead".formatted(reason));
    }
}
