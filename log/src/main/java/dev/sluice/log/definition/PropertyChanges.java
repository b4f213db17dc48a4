package dev.sluice.log.definition;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.sluice.log.features.SettableProperties;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.schema.ColumnNames;
import dev.sluice.log.schema.FieldPath;
import dev.sluice.log.schema.IndexedColumns;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Puts checked properties into a draft, with the records that their features need. */
public final class PropertyChanges {
    private PropertyChanges() {}

    /** @param changes an empty value unsets its key */
    public static void apply(Draft draft, Map<String, Optional<String>> changes) {
        changes.forEach((key, value) -> {
            Optional<TableFeature> feature = SettableProperties.feature(key);
            if (feature.isPresent() && value.isEmpty()) {
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "SET PROPERTIES cannot remove the table feature %s. Use ALTER TABLE ... EXECUTE drop_feature"
                                .formatted(feature.get().protocolName()));
            }
            if (feature.isPresent()) {
                draft.request(feature.get());
            } else {
                value.ifPresentOrElse(text -> draft.set(key, text), () -> draft.unset(key));
            }
        });
        if (changes.containsKey(TableConfiguration.IN_COMMIT_TIMESTAMPS)
                && !draft.configuration().isEnabled(TableConfiguration.IN_COMMIT_TIMESTAMPS)) {
            draft.unset(TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_VERSION);
            draft.unset(TableConfiguration.IN_COMMIT_TIMESTAMPS_SINCE_TIME);
        }
        if (draft.configuration().isEnabled(TableConfiguration.ROW_TRACKING)) {
            prepareRowTracking(draft);
        }
        changes.getOrDefault(IndexedColumns.NAMES, Optional.empty())
                .ifPresent(names -> checkStatisticsColumns(draft, names));
    }

    private static void prepareRowTracking(Draft draft) {
        TableConfiguration configuration = draft.configuration();
        if (configuration.isEnabled(TableConfiguration.ROW_TRACKING_SUSPENDED)) {
            throw new TrinoException(
                    INVALID_TABLE_PROPERTY,
                    "Row tracking cannot be enabled while %s is set"
                            .formatted(TableConfiguration.ROW_TRACKING_SUSPENDED));
        }
        if (configuration.get(TableConfiguration.ROW_ID_COLUMN).isEmpty()) {
            draft.set(TableConfiguration.ROW_ID_COLUMN, "_row-id-col-" + UUID.randomUUID());
        }
        if (configuration.get(TableConfiguration.ROW_COMMIT_VERSION_COLUMN).isEmpty()) {
            draft.set(TableConfiguration.ROW_COMMIT_VERSION_COLUMN, "_row-commit-version-col-" + UUID.randomUUID());
        }
    }

    private static void checkStatisticsColumns(Draft draft, String names) {
        for (List<String> name : ColumnNames.parse(names)) {
            FieldPath path = new FieldPath(name);
            if (path.findField(draft.schema()).isEmpty()
                    || draft.partitionColumns().stream().anyMatch(name.getFirst()::equalsIgnoreCase)) {
                throw new TrinoException(
                        INVALID_TABLE_PROPERTY,
                        "%s names %s, which is not a data column of the table%s"
                                .formatted(
                                        IndexedColumns.NAMES,
                                        path,
                                        draft.schema().field(name.getFirst()).isPresent()
                                                ? ""
                                                : draft.schema().offerNearest(name.getFirst())));
            }
        }
    }
}
