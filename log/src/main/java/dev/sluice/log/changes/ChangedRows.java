package dev.sluice.log.changes;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.sluice.log.action.DeletionVectorDescriptor;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The rows of one file that one version changed.
 *
 * @param timestamp the commit's, in milliseconds since the epoch
 * @param path as the log spells it
 * @param modificationTime removes and change files record none. The commit's time stands in, as it is just as lasting
 * @param partitionValues those that are not null
 * @param skipped rows that are not part of the change
 * @param only if present, no other rows are
 */
public record ChangedRows(
        long version,
        long timestamp,
        Kind kind,
        String path,
        long size,
        long modificationTime,
        Map<String, String> partitionValues,
        Optional<DeletionVectorDescriptor> skipped,
        Optional<DeletionVectorDescriptor> only) {
    public ChangedRows {
        partitionValues = ImmutableMap.copyOf(Maps.filterValues(partitionValues, Objects::nonNull));
    }

    public enum Kind {
        INSERTED,
        DELETED,
        /** A change file, where each row says what happened to it. */
        RECORDED
    }
}
