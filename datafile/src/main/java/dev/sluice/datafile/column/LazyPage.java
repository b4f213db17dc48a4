package dev.sluice.datafile.column;

import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import java.util.Arrays;

/** A page that loads each block when it is first asked for. */
public abstract class LazyPage implements SourcePage {
    /** Null until loaded. */
    protected final Block[] blocks;

    protected LazyPage(int channelCount) {
        this.blocks = new Block[channelCount];
    }

    protected abstract Block load(int channel);

    /** Narrows what is yet to be loaded. It may keep the array. */
    protected abstract void selectUnloaded(int[] positions);

    @Override
    public final long getSizeInBytes() {
        long size = 0;
        for (Block block : blocks) {
            size += block == null ? 0 : block.getSizeInBytes();
        }
        return size;
    }

    @Override
    public final int getChannelCount() {
        return blocks.length;
    }

    @Override
    public final Block getBlock(int channel) {
        if (blocks[channel] == null) {
            blocks[channel] = load(channel);
        }
        return blocks[channel];
    }

    @Override
    public final Page getPage() {
        Block[] loaded = new Block[blocks.length];
        Arrays.setAll(loaded, this::getBlock);
        return new Page(getPositionCount(), loaded);
    }

    @Override
    public final void selectPositions(int[] positions, int offset, int size) {
        // Blocks keep the array, which the caller may use again.
        int[] chosen = Arrays.copyOfRange(positions, offset, offset + size);
        selectUnloaded(chosen);
        for (int channel = 0; channel < blocks.length; channel++) {
            if (blocks[channel] != null) {
                blocks[channel] = blocks[channel].getPositions(chosen, 0, size);
            }
        }
    }
}
