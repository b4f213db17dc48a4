package dev.sluice.log.parquet.encode;

import static io.airlift.slice.SizeOf.sizeOf;

import io.airlift.slice.SliceOutput;
import io.trino.parquet.writer.valuewriter.RunLengthBitPackingHybridEncoder;
import io.trino.spi.block.ValueBlock;
import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesUtils;

/** The distinct values of a column chunk, and the current page as their numbers. */
final class Dictionary {
    private static final int MAX_BYTES = 1 << 20;

    private final ValueList entries;
    /** A hash table of the entries' numbers plus one, at most half full. */
    private int[] slots = new int[4];

    private int[] page = new int[0];
    private int pageSize;
    private long pagePlainBytes;
    /** How many entries the finished pages refer to. */
    private int used;

    Dictionary(ValueList entries) {
        this.entries = entries;
    }

    /**
     * Adds a block's values to the page, or none of them if they do not fit.
     *
     * @param scratch an empty list, which is left so
     */
    boolean add(ValueBlock block, int[] positions, ValueList scratch) {
        if (pageSize + positions.length > page.length) {
            page = Arrays.copyOf(page, ValueList.grown(page.length, pageSize + positions.length));
        }
        boolean fits = block.getPositionCount() < positions.length / 2
                ? addRepeated(block, positions, scratch)
                : addEach(block, positions, scratch);
        scratch.truncate(0);
        if (fits) {
            for (int index = 0; index < positions.length; index++) {
                pagePlainBytes += entries.plainBytes(page[pageSize++]);
            }
        }
        return fits;
    }

    private boolean addEach(ValueBlock block, int[] positions, ValueList scratch) {
        scratch.add(block, positions);
        for (int index = 0; index < positions.length; index++) {
            page[pageSize + index] = numberOf(scratch, index);
            if (isFull()) {
                return false;
            }
        }
        return true;
    }

    /** For the few values behind a block that is itself a dictionary or a run. Each is looked up once. */
    private boolean addRepeated(ValueBlock block, int[] positions, ValueList scratch) {
        int[] numbers = new int[block.getPositionCount()];
        Arrays.fill(numbers, -1);
        for (int index = 0; index < positions.length; index++) {
            int position = positions[index];
            if (numbers[position] < 0) {
                scratch.truncate(0);
                scratch.add(block, new int[] {position});
                numbers[position] = numberOf(scratch, 0);
                if (isFull()) {
                    return false;
                }
            }
            page[pageSize + index] = numbers[position];
        }
        return true;
    }

    private int numberOf(ValueList values, int index) {
        int slot = slotOf(values, index);
        if (slots[slot] != 0) {
            return slots[slot] - 1;
        }
        entries.add(values, index);
        slots[slot] = entries.size();
        if (2 * entries.size() > slots.length) {
            grow();
        }
        return entries.size() - 1;
    }

    private boolean isFull() {
        return entries.plainBytes() > MAX_BYTES;
    }

    private int slotOf(ValueList values, int index) {
        int mask = slots.length - 1;
        int slot = values.hash(index) & mask;
        while (slots[slot] != 0 && !entries.isSame(slots[slot] - 1, values, index)) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private void grow() {
        slots = new int[2 * slots.length];
        for (int entry = 0; entry < entries.size(); entry++) {
            slots[slotOf(entries, entry)] = entry + 1;
        }
    }

    /** The size of the page. The first also answers for the entries. */
    long pageBytes() {
        return (used == 0 ? entries.plainBytes() : 0) + (long) pageSize * bitWidth() / Byte.SIZE;
    }

    /** What the page would take without a dictionary. */
    long pagePlainBytes() {
        return pagePlainBytes;
    }

    private int bitWidth() {
        return BytesUtils.getWidthFromMaxInt(Math.max(0, entries.size() - 1));
    }

    void writePage(SliceOutput output) throws IOException {
        RunLengthBitPackingHybridEncoder numbers = new RunLengthBitPackingHybridEncoder(bitWidth(), MAX_BYTES);
        int start = 0;
        for (int end = 1; end <= pageSize; end++) {
            if (end == pageSize || page[end] != page[start]) {
                numbers.writeRepeatedInteger(page[start], end - start);
                start = end;
            }
        }
        output.writeByte(bitWidth());
        numbers.toBytes().writeAllTo(output);
        pageSize = 0;
        pagePlainBytes = 0;
        used = entries.size();
    }

    boolean isUsed() {
        return used > 0;
    }

    /** Ends its use: gives the page's values back, and keeps only the entries of the finished pages. */
    void giveBack(ValueList values) {
        for (int index = 0; index < pageSize; index++) {
            values.add(entries, page[index]);
        }
        entries.truncate(used);
    }

    ValueList entries() {
        return entries;
    }

    long retainedBytes() {
        return entries.retainedBytes() + sizeOf(slots) + sizeOf(page);
    }
}
