package dev.sluice.plugin.read.split;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;

import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;
import java.util.List;
import java.util.Optional;

/** Tiny files that one thread reads in turn. They have one affinity key. */
public record CombinedSplit(List<SluiceSplit> files) implements ConnectorSplit {
    @Override
    public Optional<String> getAffinityKey() {
        return files.getFirst().affinityKey();
    }

    @Override
    public SplitWeight getSplitWeight() {
        return SplitWeight.fromProportion(
                Math.min(1, files.stream().mapToDouble(SluiceSplit::weight).sum()));
    }

    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(CombinedSplit.class) + estimatedSizeOf(files, SluiceSplit::getRetainedSizeInBytes);
    }
}
