package dev.sluice.plugin.config;

import dev.sluice.datafile.rules.ZoneEvidence;
import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import jakarta.validation.constraints.AssertTrue;
import jakarta.validation.constraints.Min;
import java.time.ZoneId;

/** What the catalog shows and allows. */
public final class CatalogConfig {
    public enum VariantRepresentation {
        JSON,
        VARIANT
    }

    public enum Security {
        ALLOW_ALL,
        READ_ONLY,
        SYSTEM,
        FILE
    }

    private int timestampPrecision = 6;
    private VariantRepresentation variantType = VariantRepresentation.JSON;
    private ZoneId expressionTimeZone = ZoneId.of("UTC");
    private Security security = Security.ALLOW_ALL;
    private boolean registerTableEnabled;
    private boolean registerTableChecksOtherNames = true;
    private boolean uniqueTableLocation = true;
    private boolean deleteSchemaLocationsFallback;
    private int metadataParallelism = 8;

    public int getTimestampPrecision() {
        return timestampPrecision;
    }

    @AssertTrue(message = "delta.timestamp-precision must be 3 or 6")
    public boolean isTimestampPrecisionValid() {
        return timestampPrecision == 3 || timestampPrecision == 6;
    }

    @Config("delta.timestamp-precision")
    @ConfigDescription("Precision at which a Delta timestamp is shown: 6, or 3 for old views")
    public void setTimestampPrecision(int value) {
        timestampPrecision = value;
    }

    public VariantRepresentation getVariantType() {
        return variantType;
    }

    @Config("delta.variant-type")
    @ConfigDescription("The type that a Delta variant is shown as")
    public void setVariantType(VariantRepresentation value) {
        variantType = value;
    }

    public ZoneId getExpressionTimeZone() {
        return expressionTimeZone;
    }

    @Config(ZoneEvidence.SETTING)
    @ConfigDescription("The time zone of generated columns and constraints, and of partition values that name none")
    public void setExpressionTimeZone(ZoneId value) {
        expressionTimeZone = value;
    }

    public Security getSecurity() {
        return security;
    }

    @Config("delta.security")
    @ConfigDescription("The catalog's access control")
    public void setSecurity(Security value) {
        security = value;
    }

    public boolean isRegisterTableEnabled() {
        return registerTableEnabled;
    }

    @Config("delta.register-table-procedure.enabled")
    @ConfigDescription("Allow register_table, which lets a user name any location")
    public void setRegisterTableEnabled(boolean value) {
        registerTableEnabled = value;
    }

    public boolean isRegisterTableChecksOtherNames() {
        return registerTableChecksOtherNames;
    }

    @Config("delta.register-table-procedure.check-other-names")
    @ConfigDescription("Search the metastore for other tables at a location, and require all rights on them")
    public void setRegisterTableChecksOtherNames(boolean value) {
        registerTableChecksOtherNames = value;
    }

    public boolean isUniqueTableLocation() {
        return uniqueTableLocation;
    }

    @Config("delta.unique-table-location")
    @ConfigDescription("Give a managed table's folder a random suffix")
    public void setUniqueTableLocation(boolean value) {
        uniqueTableLocation = value;
    }

    public boolean isDeleteSchemaLocationsFallback() {
        return deleteSchemaLocationsFallback;
    }

    @Config("delta.delete-schema-locations-fallback")
    @ConfigDescription("Delete a dropped schema's folder when its content cannot be checked")
    public void setDeleteSchemaLocationsFallback(boolean value) {
        deleteSchemaLocationsFallback = value;
    }

    @Min(1)
    public int getMetadataParallelism() {
        return metadataParallelism;
    }

    @Config("delta.metadata.parallelism")
    @ConfigDescription("Tables loaded at once for a listing of columns or comments")
    public void setMetadataParallelism(int value) {
        metadataParallelism = value;
    }
}
