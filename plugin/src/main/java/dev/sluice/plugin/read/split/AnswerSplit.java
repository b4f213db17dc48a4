package dev.sluice.plugin.read.split;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.SizeOf.instanceSize;

import dev.sluice.log.bounds.OrderKey;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorSplit;
import java.util.List;
import java.util.Optional;

/**
 * Rows of an aggregation's result.
 *
 * @param known the grouping columns, then the aggregates over the files that the log answers for
 * @param openFiles the files that may change the aggregates; where there are any, the split has one row
 */
public record AnswerSplit(List<Block> known, List<OpenFile> openFiles) implements ConnectorSplit {
    private static final int QUESTION_BYTES = 128;

    public record OpenFile(SluiceSplit file, List<Question> questions) {}

    /** @param bound for a minimum or maximum, the best that the file can hold */
    public record Question(int aggregate, Optional<OrderKey> bound) {}

    @Override
    public Optional<String> getAffinityKey() {
        return openFiles.stream().findFirst().flatMap(open -> open.file().affinityKey());
    }

    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(AnswerSplit.class)
                + estimatedSizeOf(known, Block::getRetainedSizeInBytes)
                + estimatedSizeOf(
                        openFiles,
                        open -> open.file().getRetainedSizeInBytes()
                                + (long) open.questions().size() * QUESTION_BYTES);
    }
}
