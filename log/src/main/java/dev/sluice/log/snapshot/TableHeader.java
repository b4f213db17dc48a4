package dev.sluice.log.snapshot;

import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.TableRequirements;
import java.util.Map;
import java.util.Optional;

/** Everything of a version but its files. One exists only for a table that Sluice can read. */
public record TableHeader(
        long version,
        Protocol protocol,
        Metadata metadata,
        TableSchema schema,
        Map<String, SetTransaction> transactions,
        Map<String, DomainMetadata> domains) {
    public TableConfiguration configuration() {
        return new TableConfiguration(metadata.configuration());
    }

    public boolean supports(TableFeature feature) {
        return feature.isIn(protocol);
    }

    public boolean hasInCommitTimestamps() {
        return supports(TableFeature.IN_COMMIT_TIMESTAMP)
                && configuration().isEnabled(TableConfiguration.IN_COMMIT_TIMESTAMPS);
    }

    /** Refuses a catalog-managed table that was opened as a mere folder, which may lack its newest commits. */
    public void checkReachedRightly(DeltaTable table) {
        if (!table.log().isManaged() && supports(TableFeature.CATALOG_MANAGED)) {
            throw new ManagedElsewhereException(table.storage().logDirectory());
        }
    }

    /**
     * What a table's catalog demands of the next version, if a catalog manages it.
     *
     * @param current empty for a new table
     */
    public static Optional<TableRequirements> requirements(DeltaTable table, Optional<TableHeader> current) {
        return table.log()
                .requirements()
                .map(all -> current.map(header -> all.metBy(header.protocol, header.metadata))
                        .orElse(all));
    }

    /** Without what ties it to the catalog that manages its table, if one does. */
    public TableHeader apartFromCatalog(DeltaTable table) {
        return table.log()
                .requirements()
                .map(required -> with(required.removeTiesFrom(protocol), required.removeTiesFrom(metadata)))
                .orElse(this);
    }

    public TableHeader meeting(TableRequirements required) {
        return with(required.addTo(protocol), required.addTo(metadata));
    }

    private TableHeader with(Protocol otherProtocol, Metadata otherMetadata) {
        return new TableHeader(version, otherProtocol, otherMetadata, schema, transactions, domains);
    }

    /** An estimate: the parsed schema takes a few times the room of its text. */
    long retainedBytes() {
        return 1024
                + 5L * metadata.schemaString().length()
                + 200L * (metadata.configuration().size() + transactions.size())
                + domains.values().stream()
                        .mapToLong(domain -> 200L + domain.configuration().length())
                        .sum();
    }
}
