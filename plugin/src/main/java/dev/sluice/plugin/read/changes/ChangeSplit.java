package dev.sluice.plugin.read.changes;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;
import static io.airlift.slice.SizeOf.sizeOf;

import dev.sluice.log.changes.ChangedRows;
import io.airlift.slice.SizeOf;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;
import java.util.Optional;

/** A byte range of a file with changed rows. */
public record ChangeSplit(ChangedRows rows, long start, long length, double weight, Optional<String> affinityKey)
        implements ConnectorSplit {
    @Override
    public Optional<String> getAffinityKey() {
        return affinityKey;
    }

    @Override
    public SplitWeight getSplitWeight() {
        return SplitWeight.fromProportion(weight);
    }

    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(ChangeSplit.class)
                + instanceSize(ChangedRows.class)
                + estimatedSizeOf(rows.path())
                + sizeOf(affinityKey, SizeOf::estimatedSizeOf)
                + estimatedSizeOf(rows.partitionValues(), SizeOf::estimatedSizeOf, SizeOf::estimatedSizeOf)
                + sizeOf(rows.skipped(), vector -> estimatedSizeOf(vector.pathOrInlineDv()))
                + sizeOf(rows.only(), vector -> estimatedSizeOf(vector.pathOrInlineDv()));
    }
}
