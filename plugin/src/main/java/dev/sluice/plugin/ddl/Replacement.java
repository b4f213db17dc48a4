package dev.sluice.plugin.ddl;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.definition.ClusteringDomain;
import dev.sluice.log.features.SettableProperties;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import java.util.List;
import java.util.Map;

/** What {@code CREATE OR REPLACE} keeps of the old table, and what it ends. */
final class Replacement {
    /** These describe the table's history, which stays, and say how long it is kept. */
    private static final ImmutableList<String> LASTING_PROPERTIES = ImmutableList.of(
            TableConfiguration.CHECKPOINT_PROTECTION_VERSION,
            TableConfiguration.DELETED_FILE_RETENTION,
            TableConfiguration.IN_COMMIT_TIMESTAMPS,
            TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_TIME,
            TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_VERSION,
            TableConfiguration.LOG_CLEANUP,
            TableConfiguration.LOG_RETENTION,
            TableConfiguration.MAX_COLUMN_ID,
            TableConfiguration.ROW_COMMIT_VERSION_COLUMN,
            TableConfiguration.ROW_ID_COLUMN);

    private Replacement() {}

    static void check(
            ConnectorSession session, SluiceTransaction transaction, ConnectorTableMetadata table, Snapshot old) {
        boolean isElsewhere = TableProperties.location(table.getProperties())
                .map(text ->
                        TableLocations.openTyped(session, transaction, text, StandardErrorCode.INVALID_TABLE_PROPERTY))
                .filter(typed -> !TableLocation.of(typed.storage()).equals(TableLocation.of(old.storage())))
                .isPresent();
        if (isElsewhere) {
            throw refuse(
                    table,
                    "its location is %s, and a replacement cannot have another"
                            .formatted(old.storage().root()));
        }
        if (old.header().supports(TableFeature.CLUSTERING)
                && !TableProperties.partitionedBy(table.getProperties()).isEmpty()) {
            throw refuse(table, "its protocol has the feature clustering, which rules out partitioning");
        }
    }

    private static TrinoException refuse(ConnectorTableMetadata table, String reason) {
        return new TrinoException(NOT_SUPPORTED, "Cannot replace the table %s: %s".formatted(table.getTable(), reason));
    }

    /** The old table's identity, with no columns yet. */
    static Metadata blank(TableHeader old) {
        Metadata metadata = old.metadata();
        Map<String, String> kept = Maps.filterKeys(
                metadata.configuration(),
                key -> LASTING_PROPERTIES.stream().anyMatch(lasting -> SettableProperties.isSameKey(lasting, key)));
        return TableDefinitions.blank(metadata.id(), metadata.name(), kept, metadata.createdTime());
    }

    /**
     * The clustering columns are gone, though the feature still demands their list. Row ids must never repeat, and the
     * protocol keeps domains that a writer does not know, so the others stay.
     */
    static List<DomainMetadata> domainChanges(TableHeader old) {
        return old.domains().containsKey(ClusteringDomain.NAME) ? List.of(ClusteringDomain.NO_COLUMNS) : List.of();
    }
}
