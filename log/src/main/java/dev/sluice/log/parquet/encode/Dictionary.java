package dev.sluice.log.parquet.encode;

import static io.airlift.slice.SizeOf.sizeOf;

import io.airlift.slice.SliceOutput;
import io.trino.parquet.writer.valuewriter.RunLengthBitPackingHybridEncoder;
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
    /** How many entries the finished pages refer to. */
    private int used;

    Dictionary(ValueList entries) {
        this.entries = entries;
    }

    /** Adds all of the values to the page, or none if they do not fit. */
    boolean add(ValueList values) {
        int count = values.size();
        if (pageSize + count > page.length) {
            page = Arrays.copyOf(page, ValueList.grown(page.length, pageSize + count));
        }
        for (int index = 0; index < count; index++) {
            int slot = slotOf(values, index);
            if (slots[slot] != 0) {
                page[pageSize + index] = slots[slot] - 1;
                continue;
            }
            page[pageSize + index] = entries.size();
            entries.add(values, index);
            slots[slot] = entries.size();
            if (entries.plainBytes() > MAX_BYTES) {
                return false;
            }
            if (2 * entries.size() > slots.length) {
                grow();
            }
        }
        pageSize += count;
        return true;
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

    private int bitWidth() {
        return BytesUtils.getWidthFromMaxInt(Math.max(0, entries.size() - 1));
    }

    void writePage(SliceOutput output) throws IOException {
        RunLengthBitPackingHybridEncoder numbers = new RunLengthBitPackingHybridEncoder(bitWidth(), MAX_BYTES);
        for (int index = 0; index < pageSize; index++) {
            numbers.writeInt(page[index]);
        }
        output.writeByte(bitWidth());
        numbers.toBytes().writeAllTo(output);
        pageSize = 0;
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
