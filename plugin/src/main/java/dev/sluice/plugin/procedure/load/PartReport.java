package dev.sluice.plugin.procedure.load;

import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.airlift.slice.Slices;
import java.util.Collection;
import java.util.List;

/**
 * What the reader of a split tells the coordinator. It travels behind the split's rows and becomes a fragment of their
 * writer, so it counts exactly if they do, however often Trino retries a task.
 *
 * @param file its position among the load's files
 * @param checksum the split's part of the file's
 * @param textRows the rows read, unless the file has a footer that gives their number
 */
record PartReport(int file, long checksum, long textRows, long rescuedRows) {
    /** The other fragments are JSON, and never start with this. */
    private static final byte MARK = 0;

    private static final int BYTES = 1 + Integer.BYTES + 3 * Long.BYTES;

    Slice fragment() {
        SliceOutput output = Slices.allocate(BYTES).getOutput();
        output.writeByte(MARK);
        output.writeInt(file);
        output.writeLong(checksum);
        output.writeLong(textRows);
        output.writeLong(rescuedRows);
        return output.slice();
    }

    static List<PartReport> among(Collection<Slice> fragments) {
        return fragments.stream()
                .filter(fragment -> fragment.getByte(0) == MARK)
                .map(fragment -> {
                    SliceInput input = fragment.slice(1, BYTES - 1).getInput();
                    return new PartReport(input.readInt(), input.readLong(), input.readLong(), input.readLong());
                })
                .toList();
    }

    static List<Slice> others(Collection<Slice> fragments) {
        return fragments.stream()
                .filter(fragment -> fragment.getByte(0) != MARK)
                .toList();
    }
}
