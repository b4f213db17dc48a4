package dev.sluice.datafile.read;

import static com.google.common.base.Preconditions.checkState;
import static io.airlift.slice.SizeOf.sizeOf;

import dev.sluice.datafile.column.Conversion;
import dev.sluice.datafile.column.LazyPage;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.SourcePage;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;

/** A batch of rows whose columns are read and converted only when they are asked for. */
final class DataFilePage extends LazyPage {
    private final Function<Exception, TrinoException> failure;
    private final SourcePage stored;
    private final List<Projection.Channel> channels;

    DataFilePage(
            Function<Exception, TrinoException> failure,
            SourcePage stored,
            List<Projection.Channel> channels,
            Optional<Block> rowPositions) {
        super(channels.size() + (rowPositions.isPresent() ? 1 : 0));
        this.failure = failure;
        this.stored = stored;
        this.channels = channels;

        rowPositions.ifPresent(positions -> blocks[channels.size()] = positions);
    }

    @Override
    public int getPositionCount() {
        return stored.getPositionCount();
    }

    @Override
    public long getRetainedSizeInBytes() {
        long size = stored.getRetainedSizeInBytes() + sizeOf(blocks);
        for (int channel = 0; channel < blocks.length; channel++) {
            size += isOwnBlock(channel) ? blocks[channel].getRetainedSizeInBytes() : 0;
        }
        return size;
    }

    @Override
    public void retainedBytesForEachPart(ObjLongConsumer<Object> consumer) {
        stored.retainedBytesForEachPart(consumer);
        consumer.accept(blocks, sizeOf(blocks));
        for (int channel = 0; channel < blocks.length; channel++) {
            if (isOwnBlock(channel)) {
                blocks[channel].retainedBytesForEachPart(consumer);
            }
        }
    }

    /** Whether a block is loaded, and is more than a second reference to one that is counted already. */
    private boolean isOwnBlock(int channel) {
        return blocks[channel] != null
                && (channel == channels.size()
                        || channels.get(channel) instanceof Projection.Channel.FromParts
                        || (channels.get(channel) instanceof Projection.Channel.Stored column
                                && column.conversion() != Conversion.NONE));
    }

    @Override
    protected Block load(int channel) {
        try {
            return load(channels.get(channel));
        } catch (RuntimeException e) {
            throw failure.apply(e);
        }
    }

    private Block load(Projection.Channel channel) {
        Block block =
                switch (channel) {
                    case Projection.Channel.Stored(int readerChannel, Conversion conversion) ->
                        conversion.apply(stored.getBlock(readerChannel));
                    case Projection.Channel.Derived(int outer, Conversion conversion) ->
                        conversion.apply(getBlock(outer));
                    case Projection.Channel.FromParts variant ->
                        variant.parts()
                                .read(
                                        variant.column(),
                                        part -> load(variant.inputs().get(part)),
                                        getPositionCount());
                    case Projection.Channel.Absent(Block nullValue) ->
                        RunLengthEncodedBlock.create(nullValue, getPositionCount());
                };
        checkState(
                block.getPositionCount() == getPositionCount(),
                "a column has %s values for %s rows",
                block.getPositionCount(),
                getPositionCount());
        return block;
    }

    @Override
    protected void selectUnloaded(int[] positions) {
        stored.selectPositions(positions, 0, positions.length);
    }
}
