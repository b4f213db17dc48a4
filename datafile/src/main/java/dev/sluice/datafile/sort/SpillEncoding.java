package dev.sluice.datafile.sort;

import static java.lang.Math.toIntExact;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.graph.Traverser;
import dev.sluice.datafile.column.NestedTypes;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.trino.spi.Page;
import io.trino.spi.block.ArrayBlockEncoding;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockEncoding;
import io.trino.spi.block.BlockEncodingSerde;
import io.trino.spi.block.ByteArrayBlockEncoding;
import io.trino.spi.block.DictionaryBlockEncoding;
import io.trino.spi.block.Fixed12BlockEncoding;
import io.trino.spi.block.Int128ArrayBlockEncoding;
import io.trino.spi.block.IntArrayBlockEncoding;
import io.trino.spi.block.LongArrayBlockEncoding;
import io.trino.spi.block.MapBlockEncoding;
import io.trino.spi.block.RowBlockEncoding;
import io.trino.spi.block.RunLengthBlockEncoding;
import io.trino.spi.block.ShortArrayBlockEncoding;
import io.trino.spi.block.VariableWidthBlockEncoding;
import io.trino.spi.block.VariantBlockEncoding;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Trino's own block encodings, for pages that only this object reads again, or one that was made for the same types. */
public final class SpillEncoding implements BlockEncodingSerde {
    private static final ImmutableList<BlockEncoding> ENCODINGS = ImmutableList.of(
            new ByteArrayBlockEncoding(false, false),
            new ShortArrayBlockEncoding(false, false),
            new IntArrayBlockEncoding(false, false),
            new LongArrayBlockEncoding(false, false),
            new Fixed12BlockEncoding(),
            new Int128ArrayBlockEncoding(),
            new VariableWidthBlockEncoding(),
            new VariantBlockEncoding(),
            new ArrayBlockEncoding(),
            new MapBlockEncoding(),
            new RowBlockEncoding(),
            new DictionaryBlockEncoding(),
            new RunLengthBlockEncoding());

    private final List<Type> types = new ArrayList<>();

    SpillEncoding() {}

    public SpillEncoding(List<Type> channels) {
        Traverser.forTree(NestedTypes::parts).breadthFirst(channels).forEach(types::add);
    }

    public Slice encode(Page page) {
        DynamicSliceOutput output = new DynamicSliceOutput(toIntExact(page.getSizeInBytes()));
        output.writeInt(page.getChannelCount());
        for (int channel = 0; channel < page.getChannelCount(); channel++) {
            writeBlock(output, page.getBlock(channel));
        }
        return output.slice();
    }

    public Page decode(Slice bytes) {
        SliceInput input = bytes.getInput();
        Block[] blocks = new Block[input.readInt()];
        Arrays.setAll(blocks, _ -> readBlock(input));
        return new Page(blocks);
    }

    @Override
    public void writeBlock(SliceOutput output, Block block) {
        int encoding = Iterables.indexOf(
                ENCODINGS, candidate -> candidate.getBlockClass().isInstance(block));
        output.writeByte(encoding);
        ENCODINGS.get(encoding).writeBlock(this, output, block);
    }

    @Override
    public Block readBlock(SliceInput input) {
        return ENCODINGS.get(input.readByte()).readBlock(this, input);
    }

    @Override
    public long estimatedWriteSize(Block block) {
        return block.getSizeInBytes();
    }

    @Override
    public void writeType(SliceOutput output, Type type) {
        if (!types.contains(type)) {
            types.add(type);
        }
        output.writeInt(types.indexOf(type));
    }

    @Override
    public Type readType(SliceInput input) {
        return types.get(input.readInt());
    }
}
