package dev.sluice.plugin.read.split;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;
import static io.airlift.slice.SizeOf.sizeOf;

import dev.sluice.datafile.index.RowRanges;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.plugin.handle.TargetFile;
import io.airlift.slice.SizeOf;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A byte range of one data file.
 *
 * @param path as the log spells it
 * @param partitionValues those that are not null
 * @param statistics the file's, only where a dynamic filter may still arrive to use them
 * @param baseRowId like the commit version, only where a statement changes rows that are tracked
 * @param rows present where an index has shown that no other row matches
 */
public record SluiceSplit(
        String path,
        long fileSize,
        long modificationTime,
        OptionalLong rowCount,
        Map<String, String> partitionValues,
        Optional<DeletionVectorDescriptor> deletionVector,
        Optional<String> statistics,
        OptionalLong baseRowId,
        OptionalLong defaultRowCommitVersion,
        long start,
        long length,
        double weight,
        Optional<RowRanges> rows,
        Optional<String> affinityKey)
        implements ConnectorSplit {

    @Override
    public Optional<String> getAffinityKey() {
        return affinityKey;
    }

    /** The split's file, as far as pruning needs it. */
    public AddFile file() {
        return new AddFile(
                path,
                partitionValues,
                fileSize,
                modificationTime,
                false,
                statistics,
                Map.of(),
                deletionVector,
                OptionalLong.empty(),
                OptionalLong.empty(),
                Optional.empty());
    }

    @Override
    public SplitWeight getSplitWeight() {
        return SplitWeight.fromProportion(weight);
    }

    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(SluiceSplit.class)
                + estimatedSizeOf(path)
                + estimatedSizeOf(partitionValues, SizeOf::estimatedSizeOf, SizeOf::estimatedSizeOf)
                + sizeOf(deletionVector, vector -> estimatedSizeOf(vector.pathOrInlineDv()))
                + sizeOf(statistics, SizeOf::estimatedSizeOf)
                + sizeOf(rows, RowRanges::retainedBytes)
                + sizeOf(affinityKey, SizeOf::estimatedSizeOf);
    }

    public TargetFile asTarget() {
        return new TargetFile(
                fileSize,
                modificationTime,
                rowCount,
                partitionValues,
                deletionVector,
                baseRowId,
                defaultRowCommitVersion);
    }
}
