package dev.sluice.datafile.read;

import static com.google.common.base.Preconditions.checkState;
import static io.airlift.slice.SizeOf.sizeOf;

import dev.sluice.datafile.column.Conversion;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.SourcePage;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;

/** A batch of rows whose columns are read and converted only when they are asked for. */
final class DataFilePage implements SourcePage {
    private final Function<Exception, TrinoException> failure;
    private final SourcePage stored;
    private final List<Projection.Channel> channels;
    private final Block[] blocks;

    DataFilePage(
            Function<Exception, TrinoException> failure,
            SourcePage stored,
            List<Projection.Channel> channels,
            Optional<Block> rowPositions) {
        this.failure = failure;
        this.stored = stored;
        this.channels = channels;
        this.blocks = new Block[channels.size() + (rowPositions.isPresent() ? 1 : 0)];
        rowPositions.ifPresent(positions -> blocks[channels.size()] = positions);
    }

    @Override
    public int getPositionCount() {
        return stored.getPositionCount();
    }

    @Override
    public long getSizeInBytes() {
        long size = 0;
        for (Block block : blocks) {
            size += block == null ? 0 : block.getSizeInBytes();
        }
        return size;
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
                        || (channels.get(channel) instanceof Projection.Channel.Stored column
                                && column.conversion() != Conversion.NONE));
    }

    @Override
    public int getChannelCount() {
        return blocks.length;
    }

    @Override
    public Block getBlock(int channel) {
        if (blocks[channel] == null) {
            try {
                blocks[channel] = load(channels.get(channel));
            } catch (RuntimeException e) {
                throw failure.apply(e);
            }
        }
        return blocks[channel];
    }

    private Block load(Projection.Channel channel) {
        Block block =
                switch (channel) {
                    case Projection.Channel.Stored(int readerChannel, Conversion conversion) ->
                        conversion.apply(stored.getBlock(readerChannel));
                    case Projection.Channel.Derived(int outer, Conversion conversion) ->
                        conversion.apply(getBlock(outer));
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
    public Page getPage() {
        Block[] loaded = new Block[blocks.length];
        Arrays.setAll(loaded, this::getBlock);
        return new Page(getPositionCount(), loaded);
    }

    @Override
    public void selectPositions(int[] positions, int offset, int size) {
        // Blocks keep the array, which the caller may use again.
        int[] selected = Arrays.copyOfRange(positions, offset, offset + size);
        stored.selectPositions(selected, 0, size);
        for (int channel = 0; channel < blocks.length; channel++) {
            if (blocks[channel] != null) {
                blocks[channel] = blocks[channel].getPositions(selected, 0, size);
            }
        }
    }
}
