package dev.sluice.log.parquet.encode;

import io.airlift.slice.SliceOutput;
import io.trino.parquet.writer.valuewriter.RunLengthBitPackingHybridEncoder;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.jspecify.annotations.Nullable;

/** The repetition and definition levels of the current page. A kind that can only be zero is not stored. */
final class Levels {
    private static final int USUAL_MAX_BYTES = 64 << 10;

    private final Field leaf;
    private final @Nullable RunLengthBitPackingHybridEncoder repetitions;
    private final @Nullable RunLengthBitPackingHybridEncoder definitions;

    Levels(Field leaf) {
        this.leaf = leaf;
        this.repetitions = encoder(leaf.repetition());
        this.definitions = encoder(leaf.definition());
    }

    private static @Nullable RunLengthBitPackingHybridEncoder encoder(int maxLevel) {
        return maxLevel == 0
                ? null
                : new RunLengthBitPackingHybridEncoder(BytesUtils.getWidthFromMaxInt(maxLevel), USUAL_MAX_BYTES);
    }

    void add(Entries entries, boolean allPresent) throws IOException {
        for (int entry = 0; repetitions != null && entry < entries.count(); entry++) {
            repetitions.writeInt(entries.repetition(entry));
        }
        if (definitions == null) {
            return;
        }
        if (allPresent) {
            definitions.writeRepeatedInteger(leaf.definition(), entries.count());
            return;
        }
        int start = 0;
        while (start < entries.count()) {
            int level = entries.definition(start, leaf);
            int end = start + 1;
            while (end < entries.count() && entries.definition(end, leaf) == level) {
                end++;
            }
            definitions.writeRepeatedInteger(level, end - start);
            start = end;
        }
    }

    /** Also begins the next page. */
    void write(SliceOutput output) throws IOException {
        write(repetitions, output);
        write(definitions, output);
    }

    private static void write(@Nullable RunLengthBitPackingHybridEncoder levels, SliceOutput output)
            throws IOException {
        if (levels != null) {
            BytesInput bytes = levels.toBytes();
            output.writeInt(Math.toIntExact(bytes.size()));
            bytes.writeAllTo(output);
            levels.reset();
        }
    }

    long bytes() {
        return (repetitions == null ? 0 : repetitions.getBufferedSize())
                + (definitions == null ? 0 : definitions.getBufferedSize());
    }
}
