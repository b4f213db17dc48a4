package dev.sluice.datafile.index;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.UnsignedBytes;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import java.util.ArrayList;
import java.util.List;

/**
 * Filters laid side by side. Each block of the segment is a row: for one range of hashes, that part of every zone's
 * filter. So one key is answered for all zones by one row.
 */
final class BloomLayout implements Layout {
    private final int rowBits;
    private final List<BloomShape> shapes;
    private final int[] starts;

    /** @param rowBits the logarithm of the number of rows, which no filter has fewer blocks than */
    BloomLayout(int rowBits, List<BloomShape> shapes) {
        this.rowBits = rowBits;
        this.shapes = List.copyOf(shapes);
        this.starts = new int[shapes.size() + 1];
        for (int slot = 0; slot < shapes.size(); slot++) {
            checkArgument(shapes.get(slot).blockBits() >= rowBits, "a filter has fewer blocks than there are rows");
            starts[slot + 1] = starts[slot] + (shapes.get(slot).bytes() >> rowBits);
        }
    }

    static BloomLayout read(SliceInput input, int zones) {
        int rowBits = input.readUnsignedByte();
        List<BloomShape> shapes = new ArrayList<>();
        for (int slot = 0; slot < zones; slot++) {
            shapes.add(new BloomShape(input.readUnsignedByte(), input.readUnsignedByte(), input.readUnsignedByte()));
        }
        return new BloomLayout(rowBits, shapes);
    }

    @Override
    public void writeTo(SliceOutput output) {
        output.writeByte(rowBits);
        for (BloomShape shape : shapes) {
            output.writeByte(UnsignedBytes.checkedCast(shape.blockBits()));
            output.writeByte(UnsignedBytes.checkedCast(shape.blockBytes()));
            output.writeByte(UnsignedBytes.checkedCast(shape.hashCount()));
        }
    }

    int rowBits() {
        return rowBits;
    }

    int rowBytes() {
        return starts[shapes.size()];
    }

    BloomShape shape(int slot) {
        return shapes.get(slot);
    }

    /** Where a block of a zone's filter is, within the row that holds it. */
    int start(int slot, int block) {
        BloomShape shape = shapes.get(slot);
        return starts[slot] + (block & ((1 << (shape.blockBits() - rowBits)) - 1)) * shape.blockBytes();
    }

    @Override
    public int blockCount() {
        return 1 << rowBits;
    }

    @Override
    public long offset(int block) {
        return (long) block * (rowBytes() + SegmentFormat.CHECKSUM_BYTES);
    }

    @Override
    public long retainedBytes() {
        return 32L * shapes.size();
    }
}
