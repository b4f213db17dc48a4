package dev.sluice.log.features;

import dev.sluice.log.action.Protocol;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** The table features that Sluice knows. */
public enum TableFeature {
    APPEND_ONLY("appendOnly", false, 2),
    INVARIANTS("invariants", false, 2),
    CHECK_CONSTRAINTS("checkConstraints", false, 3),
    CHANGE_DATA_FEED("changeDataFeed", false, 4),
    GENERATED_COLUMNS("generatedColumns", false, 4),
    COLUMN_MAPPING("columnMapping", true, 5),
    IDENTITY_COLUMNS("identityColumns", false, 6),
    COLUMN_DEFAULTS("allowColumnDefaults", false),
    CATALOG_MANAGED("catalogManaged", true),
    CHECKPOINT_PROTECTION("checkpointProtection", false),
    CLUSTERING("clustering", false),
    /** Known only so that it can be dropped. No other commit is made to a table that has it. */
    COORDINATED_COMMITS("coordinatedCommits-preview", false),
    DELETION_VECTORS("deletionVectors", true),
    DOMAIN_METADATA("domainMetadata", false),
    /** It asks nothing of a table without a column of its types, and a schema with one is refused. */
    GEOSPATIAL("geospatial", true),
    IN_COMMIT_TIMESTAMP("inCommitTimestamp", false),
    MATERIALIZE_PARTITION_COLUMNS("materializePartitionColumns", false),
    ROW_TRACKING("rowTracking", false),
    TIMESTAMP_NTZ("timestampNtz", true),
    TYPE_WIDENING("typeWidening", true),
    V2_CHECKPOINT("v2Checkpoint", true),
    VACUUM_PROTOCOL_CHECK("vacuumProtocolCheck", true),
    VARIANT_SHREDDING("variantShredding", true),
    VARIANT_TYPE("variantType", true);

    private static final String PREVIEW = "-preview";

    private final String protocolName;
    private final boolean bindsReaders;
    private final int writerVersion;

    TableFeature(String protocolName, boolean bindsReaders) {
        this(protocolName, bindsReaders, Protocol.WRITER_FEATURES_VERSION);
    }

    TableFeature(String protocolName, boolean bindsReaders, int writerVersion) {
        this.protocolName = protocolName;
        this.bindsReaders = bindsReaders;
        this.writerVersion = writerVersion;
    }

    public static Optional<TableFeature> named(String name) {
        return Arrays.stream(values()).filter(feature -> feature.isNamed(name)).findFirst();
    }

    boolean isNamed(String name) {
        boolean hadPreview = this == TYPE_WIDENING
                || this == VARIANT_TYPE
                || this == VARIANT_SHREDDING
                || this == IN_COMMIT_TIMESTAMP;
        return name.equalsIgnoreCase(protocolName)
                || (hadPreview && name.equalsIgnoreCase(protocolName + PREVIEW))
                || (this == GEOSPATIAL && name.equalsIgnoreCase("geospatial-dev"));
    }

    /** Whether a protocol lists it under the name that it had as a preview. */
    public boolean isPreviewIn(Protocol protocol) {
        return protocol.writerFeatures().stream().anyMatch((protocolName + PREVIEW)::equalsIgnoreCase);
    }

    public String protocolName() {
        return protocolName;
    }

    public boolean bindsReaders() {
        return bindsReaders;
    }

    /** The lowest writer version that can have it. */
    public int writerVersion() {
        return writerVersion;
    }

    /** The lowest reader version that can have it. */
    public int readerVersion() {
        if (!bindsReaders) {
            return 1;
        }
        return this == COLUMN_MAPPING ? 2 : Protocol.READER_FEATURES_VERSION;
    }

    /** Whether a protocol lists the feature or, by an older version number, implies it. */
    public boolean isIn(Protocol protocol) {
        if (Stream.concat(protocol.readerFeatures().stream(), protocol.writerFeatures().stream())
                .anyMatch(this::isNamed)) {
            return true;
        }
        if (this == COLUMN_MAPPING) {
            return protocol.minReaderVersion() == readerVersion();
        }
        return protocol.minWriterVersion() < Protocol.WRITER_FEATURES_VERSION
                && protocol.minWriterVersion() >= writerVersion;
    }

    boolean bindsWritersOf(Protocol protocol) {
        return protocol.minWriterVersion() == Protocol.WRITER_FEATURES_VERSION
                ? protocol.writerFeatures().stream().anyMatch(this::isNamed)
                : protocol.minWriterVersion() >= writerVersion;
    }
}
