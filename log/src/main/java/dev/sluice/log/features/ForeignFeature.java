package dev.sluice.log.features;

import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import java.util.Arrays;
import java.util.Optional;

/**
 * The writer features that Sluice knows and does not implement. They bind only whoever writes data files or changes a
 * schema, and they keep no state that a vacuum, a checkpoint or a copy of the log could lose.
 */
public enum ForeignFeature {
    ICEBERG_COMPAT_V1("icebergCompatV1", Optional.of("delta.enableIcebergCompatV1")),
    ICEBERG_COMPAT_V2("icebergCompatV2", Optional.of("delta.enableIcebergCompatV2")),
    ICEBERG_COMPAT_V3("icebergCompatV3", Optional.of("delta.enableIcebergCompatV3")),
    ICEBERG_WRITER_COMPAT_V1("icebergWriterCompatV1", Optional.of("delta.enableIcebergWriterCompatV1")),
    COLLATIONS("collations", Optional.empty()),
    COLLATIONS_PREVIEW("collations-preview", Optional.empty());

    /** The other formats in which an engine describes the table, in the table's own folder. */
    public static final String UNIVERSAL_FORMATS = "delta.universalFormat.enabledFormats";

    private final String protocolName;
    private final Optional<String> enabledBy;

    ForeignFeature(String protocolName, Optional<String> enabledBy) {
        this.protocolName = protocolName;
        this.enabledBy = enabledBy;
    }

    static Optional<ForeignFeature> named(String name) {
        return Arrays.stream(values())
                .filter(feature -> feature.protocolName.equalsIgnoreCase(name))
                .findFirst();
    }

    /** Whether the table has it, and has switched it on. */
    public boolean binds(Protocol protocol, Metadata metadata) {
        return protocol.writerFeatures().stream().anyMatch(protocolName::equalsIgnoreCase)
                && enabledBy
                        .map(new TableConfiguration(metadata.configuration())::isEnabled)
                        .orElse(true);
    }

    /** Whether an engine may keep Iceberg's metadata for the table, or may have done so. */
    public static boolean isIcebergCompatible(Protocol protocol) {
        return protocol.writerFeatures().stream()
                .flatMap(name -> named(name).stream())
                .anyMatch(feature -> feature.protocolName.startsWith("iceberg"));
    }
}
