package dev.sluice.plugin.read.rewrite;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;

import dev.sluice.plugin.read.split.SluiceSplit;
import io.trino.spi.connector.ConnectorSplit;
import java.util.List;
import java.util.Optional;

/** All that a roll-up reads of a view's storage, which may be nothing. */
public record RollUpSplit(List<SluiceSplit> files) implements ConnectorSplit {
    @Override
    public Optional<String> getAffinityKey() {
        return files.stream().findFirst().flatMap(SluiceSplit::affinityKey);
    }

    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(RollUpSplit.class) + estimatedSizeOf(files, SluiceSplit::getRetainedSizeInBytes);
    }
}
